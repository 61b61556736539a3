#include "user/loader/entry.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "core/loader/loader.hpp"

namespace hpctrace::user {
namespace {

constinit thread_local int calls_passed_on = 0;

const Timers* load_timers() {
  static constinit std::atomic<const Timers*> loaded = nullptr;
  static constinit std::atomic<bool> is_missing = false;
  if (loaded != nullptr || is_missing) return loaded;
  const int program_errno = errno;
  void* entry = loader::load_entry(loader::part(library_name), "hpctrace_open_timers");
  if (entry != nullptr) loaded = reinterpret_cast<OpenTimers*>(entry)();
  is_missing = entry == nullptr;
  errno = program_errno;
  return loaded;
}

}  // namespace

const Timers* timers() { return calls_passed_on == 0 ? load_timers() : nullptr; }

void* find_hidden_definition(const char* name) {
  const int program_errno = errno;
  void* found = dlsym(RTLD_NEXT, name);
  dlerror();
  errno = program_errno;
  return found;
}

InOtherTool::InOtherTool() { ++calls_passed_on; }

InOtherTool::~InOtherTool() { --calls_passed_on; }

// What the stubs of hpctrace.h and hpctrace.F90 look up.
HPCTRACE_EXPORTED const hpctrace_api* hpctrace_open_api() {
  const Timers* found = load_timers();
  return found != nullptr ? &found->api : nullptr;
}

}  // namespace hpctrace::user
