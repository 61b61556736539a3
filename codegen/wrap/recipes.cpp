#include "codegen/wrap/recipes.hpp"

#include <algorithm>
#include <array>

#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace hpctrace::wrap {
namespace {

// Lists are separated by spaces.
struct Recipe {
  std::string_view name;
  std::string_view header;
  std::string_view inner_header{};
  std::string_view glob;
  std::string_view flags;
  std::string_view root_variables;  // Each may name the folder of an installation.
  std::string_view usual_root;
  std::string_view package;
  std::string_view outputs;
};

constexpr auto recipes = std::to_array<Recipe>({
    {.name = "hip",
     .header = "hip/hip_runtime_api.h",
     .glob = "hip*",
     .flags = "-D__HIP_PLATFORM_AMD__",
     .root_variables = "HIP_PATH ROCM_PATH",
     .usual_root = "/opt/rocm",
     .package = "libamdhip64-dev",
     .outputs = "hipMalloc:ptr hipHostMalloc:ptr hipMallocManaged:dev_ptr hipMallocAsync:dev_ptr "
                "hipGetDeviceCount:count hipGetDevice:deviceId hipStreamCreate*:stream hipEventCreate*:event "
                "hipEventElapsedTime:ms"},
    {.name = "hsa",
     .header = "hsa/hsa_ext_amd.h",
     .glob = "hsa_*",
     .flags = "",
     .root_variables = "ROCM_PATH",
     .usual_root = "/opt/rocm",
     .package = "libhsa-runtime-dev",
     .outputs = "hsa_signal_create:signal hsa_queue_create:queue hsa_memory_allocate:ptr "
                "hsa_amd_memory_pool_allocate:ptr hsa_status_string:status_string"},
    {.name = "cuda",
     .header = "hpctrace_cuda.h",
     .inner_header = "cuda_runtime_api.h",
     .glob = "*cuda*",
     .flags = "",
     .root_variables = "CUDA_HOME CUDA_PATH",
     .usual_root = "/usr/local/cuda",
     .package = "the CUDA toolkit",
     .outputs = "cudaMalloc:devPtr cudaMallocManaged:devPtr cudaMallocAsync:devPtr cudaMallocHost:ptr "
                "cudaGetDeviceCount:count cudaGetDevice:device cudaStreamCreate*:pStream cudaEventCreate*:event "
                "cudaEventElapsedTime:ms"},
});

}  // namespace

bool apply_recipe(Request& request) {
  const auto* recipe = std::ranges::find(recipes, request.header, &Recipe::name);
  if (recipe == recipes.end()) return false;
  request.header = recipe->header;
  request.inner_header = recipe->inner_header;
  if (request.name.empty()) request.name = recipe->name;
  if (request.globs.empty()) request.globs.emplace_back(recipe->glob);
  for (const std::string_view flag : split(recipe->flags, " ")) request.flags.emplace_back(flag);
  const auto variables = split(recipe->root_variables, " ");
  for (const std::string_view variable : variables) {
    if (const auto root = Environment::current().get(variable)) request.flags.push_back("-I" + *root + "/include");
  }
  request.flags.push_back("-I" + std::string(recipe->usual_root) + "/include");
  request.flags.push_back("-I" + templates_folder().string());
  for (const std::string_view rule : split(recipe->outputs, " "))
    request.outputs.emplace_back(OutputRule::parse(std::string(rule))).must_match = false;
  request.missing_header_advice = "Install " + std::string(recipe->package) + ", set " + std::string(variables.back()) +
                                  ", or give the header's folder with -I.";
  return true;
}

}  // namespace hpctrace::wrap
