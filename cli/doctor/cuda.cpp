#include <dlfcn.h>
#include <fmt/format.h>

#include "cli/doctor/checks.hpp"
#include "core/support/text.hpp"

namespace hpctrace::doctor {

Finding check_cuda(const Installation& installation, const Environment& environment) {
  using enum Finding::Level;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  const auto driver_version =
      reinterpret_cast<int (*)(int*)>(driver != nullptr ? dlsym(driver, "cuDriverGetVersion") : nullptr);
  int version = 0;
  if (driver_version == nullptr || driver_version(&version) != 0) return {fine, "CUDA", "there is no driver here"};
  if (!fs::exists(installation.cuda_back_end()))
    return {note, "CUDA", "the work of devices is not recorded. For that, build hpctrace with -DHPCTRACE_CUDA=ON."};
  if (const auto other = environment.get("CUDA_INJECTION64_PATH"); other && !other->ends_with("libhpctrace-cuda.so"))
    return {fault, "CUDA", fmt::format("it takes one tool, and has {}. Unset CUDA_INJECTION64_PATH.", *other)};
  void* back_end = dlopen(installation.cuda_back_end().c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (back_end == nullptr) return {fault, "CUDA", fmt::format("{}. Put CUPTI's folder in LD_LIBRARY_PATH.", dlerror())};
  const auto needed = reinterpret_cast<int (*)()>(dlsym(back_end, "hpctrace_cuda_version"))();
  if (version / 1000 < needed / 1000) {
    return {fault, "CUDA",
            fmt::format(
                "the driver serves CUDA {}, and the back end is for CUDA {}. Build it again with the older toolkit.",
                version / 1000, needed / 1000)};
  }
  return {fine, "CUDA",
          fmt::format("the driver serves CUDA {}.{}, and CUPTI loads", version / 1000, version % 1000 / 10)};
}

}  // namespace hpctrace::doctor
