// The part of the libgomp source that lies in libhpctrace.so, and so may use only libc. It loads the rest once the
// process has a libgomp.
#include <atomic>

#include "core/loader/loader.hpp"
#include "core/loader/module.hpp"
#include "gomp/binding.hpp"

namespace hpctrace::gomp {
namespace {

// Its file may have any name. LLVM's and Intel's runtimes have its functions too.
bool has_libgomp() {
  const auto is_libgomp = [](const loader::Module& module) {
    return module.find("GOMP_barrier") != nullptr && module.find("__kmpc_fork_call") == nullptr;
  };
  return loader::Module::first(is_libgomp).has_value();
}

}  // namespace

// Comes after modules are relocated and before their constructors, and so also while we load our own.
void on_new_modules() {
  static constinit std::atomic<bool> is_busy = false;
  static constinit bool has_looked = false;
  static constinit BindModules* bind = nullptr;
  if (is_busy.exchange(true)) return;
  if (!has_looked && has_libgomp()) {
    has_looked = true;
    bind =
        reinterpret_cast<BindModules*>(loader::load_entry(loader::part("libhpctrace-gomp.so"), "hpctrace_bind_gomp"));
  }
  if (bind != nullptr) bind();
  is_busy = false;
}

}  // namespace hpctrace::gomp
