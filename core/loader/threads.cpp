// Passes each new thread a note of who started it, so that the cause of a wait can be followed there, and has it
// sampled from its start.
#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <utility>

#include "core/loader/loader.hpp"
#include "core/support/thread_birth.hpp"

namespace hpctrace::loader {
namespace {

// Without the static model, a thread's first use would call malloc.
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadBirth birth;

using Routine = void* (*)(void*);

// Nor are these from malloc: freeing would give the thread an arena that it may never have had.
struct Start {
  std::atomic<bool> is_taken;
  Routine routine;
  void* argument;
  std::int32_t parent;
  Ticks cycle_counter;
  Ticks monotonic;
};
constinit std::array<Start, 1024> starts{};

// It ends in a tail call, so the thread's stack is as it would have been.
void* run_thread(void* note) {
  Start& start = *static_cast<Start*>(note);
  const auto routine = start.routine;
  void* const argument = start.argument;
  birth = {.parent = start.parent, .cycle_counter = start.cycle_counter, .monotonic = start.monotonic};
  start.is_taken.store(false, std::memory_order_release);
  call_hook(hpctrace_loader_hooks.on_thread_start);
  return routine(argument);
}

template <auto& function>
auto next_definition(const char* name) {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(&function)>(next.load());
}

// `create` takes a routine and its argument, and returns 0 if it has made the thread.
template <class Create>
int create_thread(Routine routine, void* argument, Create create) {
  const auto start = std::ranges::find_if(
      starts, [](Start& one) { return !one.is_taken.load(std::memory_order_relaxed) && !one.is_taken.exchange(true); });
  if (start != starts.end()) {
    start->routine = std::exchange(routine, run_thread);
    start->argument = std::exchange(argument, &*start);
    start->parent = birth.number;
    start->cycle_counter = read_ticks(ClockKind::cycle_counter);
    start->monotonic = read_ticks(ClockKind::monotonic);
  }
  const int result = create(routine, argument);
  if (result != 0 && start != starts.end()) start->is_taken = false;
  call_hook(hpctrace_loader_hooks.on_thread_made);
  return result;
}

}  // namespace
}  // namespace hpctrace::loader

#pragma GCC visibility push(default)

extern "C" hpctrace::ThreadBirth* hpctrace_thread_birth() { return &hpctrace::loader::birth; }

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*routine)(void*),
                              void* arg) noexcept {
  using namespace hpctrace::loader;
  const auto create = next_definition<pthread_create>("pthread_create");
  if (create == nullptr) return EAGAIN;
  return create_thread(routine, arg,
                       [&](Routine first, void* argument) { return create(thread, attr, first, argument); });
}

// glibc's does not call pthread_create by that name. Its routine's int comes back in the register of a pointer.
extern "C" int thrd_create(thrd_t* thr, thrd_start_t func, void* arg) {
  using namespace hpctrace::loader;
  const auto create = next_definition<thrd_create>("thrd_create");
  if (create == nullptr) return thrd_error;
  return create_thread(std::bit_cast<Routine>(func), arg, [&](Routine first, void* argument) {
    return create(thr, std::bit_cast<thrd_start_t>(first), argument);
  });
}

#pragma GCC visibility pop
