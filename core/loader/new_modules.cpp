// Sees each module after it has been relocated and before its constructors run, at start-up and in every dlopen.
//
// The _init function of a module calls the weak name __gmon_start__, which is there for gprof. Wrapping dlopen
// instead would come too late for the constructors, and would make it search our run path in place of its caller's.
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

#include "core/loader/loader.hpp"
#include "core/loader/mpi_symbols.hpp"
#include "core/loader/task.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace::gomp {
void on_new_modules();  // In gomp/loader/.
}  // namespace hpctrace::gomp

namespace hpctrace::user {
void attach_to_roctx();  // In user/loader/.
}  // namespace hpctrace::user

namespace hpctrace::loader {
namespace {

constinit std::atomic<std::uint64_t> loads_seen = 0;

std::uint64_t count_loads() {
  std::uint64_t loads = 0;
  const auto read = [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
    *static_cast<std::uint64_t*>(result) = info->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &loads);
  return loads;
}

void visit_new_modules(const void* caller) {
  const std::uint64_t seen = loads_seen;
  const std::uint64_t loads = count_loads();
  // A module that does not need libc may be initialised before it.
  if (loads == seen || (seen == 0 && environ == nullptr)) return;

  // New modules are at the end of the list.
  std::uint64_t count = 0;
  std::uint64_t callers_place = 0;
  Module::first([&](const Module& module) {
    if (module.contains(caller)) callers_place = count;
    ++count;
    return false;
  });
  std::uint64_t next = seen == 0 || loads - seen > count ? 0 : count - (loads - seen);
  // They are another thread's, and may not be relocated yet.
  if (callers_place < next) return;
  loads_seen = loads;

  const Uncancelled guard;
  if (seen == 0) shepherd_task();
  call_hook(hpctrace_loader_hooks.on_new_modules, std::size_t{next});
  while (true) {
    std::uint64_t place = 0;
    const auto module =
        Module::first([&](const Module& one) { return place++ >= next && one.lacks_any(concerns_mpi); });
    if (!module) break;
    rebind_mpi_imports(*module, seen == 0);
    next = place;
  }
  gomp::on_new_modules();
  user::attach_to_roctx();
  dlerror();
}

// A program that is built with -pg defines __gmon_start__ itself.
[[gnu::constructor]] void visit_modules_without_hook() {
  if (loads_seen == 0) visit_new_modules(nullptr);
}

}  // namespace
}  // namespace hpctrace::loader

// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
  hpctrace::loader::visit_new_modules(__builtin_return_address(0));
}
