// Passes each new thread a note of who started it, so that the cause of a wait can be followed there.
#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "core/support/thread_birth.hpp"

namespace hpctrace::loader {
namespace {

// Without the static model, a thread's first use would call malloc.
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadBirth birth;

// Nor are these from malloc: freeing would give the thread an arena that it may never have had.
struct Start {
  std::atomic<bool> is_taken;
  void* (*routine)(void*);
  void* argument;
  std::int32_t parent;
  Ticks cycle_counter;
  Ticks monotonic;
};
constinit std::array<Start, 256> starts{};

// It ends in a tail call, so the thread's stack is as it would have been.
void* run_thread(void* note) {
  Start& start = *static_cast<Start*>(note);
  const auto routine = start.routine;
  void* const argument = start.argument;
  birth = {.parent = start.parent, .cycle_counter = start.cycle_counter, .monotonic = start.monotonic};
  start.is_taken.store(false, std::memory_order_release);
  return routine(argument);
}

decltype(&pthread_create) next_create() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "pthread_create");
  return reinterpret_cast<decltype(&pthread_create)>(next.load());
}

}  // namespace
}  // namespace hpctrace::loader

#pragma GCC visibility push(default)

extern "C" hpctrace::ThreadBirth* hpctrace_thread_birth() { return &hpctrace::loader::birth; }

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*routine)(void*),
                              void* arg) noexcept {
  using namespace hpctrace;
  const auto create = loader::next_create();
  if (create == nullptr) return EAGAIN;
  for (loader::Start& start : loader::starts) {
    if (start.is_taken.load(std::memory_order_relaxed) || start.is_taken.exchange(true)) continue;
    start.routine = routine;
    start.argument = arg;
    start.parent = loader::birth.number;
    start.cycle_counter = read_ticks(ClockKind::cycle_counter);
    start.monotonic = read_ticks(ClockKind::monotonic);
    const int result = create(thread, attr, loader::run_thread, &start);
    if (result != 0) start.is_taken = false;
    return result;
  }
  return create(thread, attr, routine, arg);
}

#pragma GCC visibility pop
