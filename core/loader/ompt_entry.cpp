// The OpenMP runtime finds this, in a preloaded library or through OMP_TOOL_LIBRARIES.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "core/loader/loader.hpp"
#include "core/loader/module.hpp"
#include "core/support/uninterrupted.hpp"

struct ompt_start_tool_result_t;

namespace hpctrace::loader {
namespace {

using StartOmpt = ompt_start_tool_result_t*(const char* runtime);

// The runtime takes one tool only.
const char* displaced_tool() {
  const auto other = Module::at(dlsym(RTLD_NEXT, "ompt_start_tool"));
  // libomp has a definition of its own, which only passes the call on.
  if (other && other->find("__kmpc_fork_call") == nullptr) return other->path();
  const char* listed = std::getenv("OMP_TOOL_LIBRARIES");
  return listed != nullptr && *listed != '\0' && std::strstr(listed, "libhpctrace") == nullptr ? listed : nullptr;
}

}  // namespace
}  // namespace hpctrace::loader

extern "C" [[gnu::visibility("default")]] ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/,
                                                                                    const char* runtime) {
  using namespace hpctrace::loader;
  const hpctrace::Uncancelled guard;
  void* entry = load_entry(part("libhpctrace-ompt.so"), "hpctrace_start_ompt");
  auto* tool = entry != nullptr ? reinterpret_cast<StartOmpt*>(entry)(runtime) : nullptr;
  if (const char* other = displaced_tool(); tool != nullptr && other != nullptr) {
    say("OpenMP takes one tool, so hpctrace displaces %s. Run without hpctrace to use that one.", other);
  }
  dlerror();
  return tool;
}
