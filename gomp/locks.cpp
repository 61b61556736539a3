// Locks, critical sections, ordered regions, and the atomics for which GCC takes a lock.
#include <algorithm>

#include "gomp/thread.hpp"

namespace hpctrace::gomp {
namespace {

using LockKind::atomic, LockKind::critical, LockKind::ordered;
using LockKind::nest_lock, LockKind::test_lock, LockKind::test_nest_lock;

void end_wait(Call call, LockKind kind, Hex64 lock) {
  if (!is_wanted(lock_acquired.id)) return record(lock_wait_exit);
  ThreadRecorder& recorder = this_thread();
  const Ticks now = recorder.now();
  if (is_wanted(lock_wait_exit.id)) recorder.add(now, lock_wait_exit);
  recorder.add(now, lock_acquired, kind, lock, site_of(call));
}

// A construct without a name has one lock in each runtime, or for `ordered` in each region.
Hex64 lock_of(Call call, LockKind kind) {
  const Region* region = thread_of(call).member->region;
  const void* owner = kind == ordered && region != nullptr ? static_cast<const void*>(region) : &call.runtime();
  return address(static_cast<const char*>(owner) + static_cast<int>(kind));
}

Hex64 lock_of(Call call, LockKind /*kind*/, void* lock) {
  thread_of(call);
  return address(lock);
}

template <LockKind kind, class... Lock>
struct Mutex {
  static void set(Call call, Lock... argument) {
    const Hex64 lock = lock_of(call, kind, argument...);
    record(lock_wait_enter, kind, lock, site_of(call));
    call.pass_on(argument...);
    end_wait(call, kind, lock);
  }

  static void unset(Call call, Lock... argument) {
    const Hex64 lock = lock_of(call, kind, argument...);
    call.pass_on(argument...);
    record(lock_released, kind, lock);
  }
};

// A nest lock's layout differs between versions and languages, so we count for ourselves. libgomp's tasks stay on
// their threads. True if the thread already held it.
bool go_deeper(Thread& thread, const void* lock) {
  const auto held = std::ranges::find(thread.nest_locks, lock, &Thread::NestLock::lock);
  if (held == thread.nest_locks.end()) {
    thread.nest_locks.push_back({.lock = lock, .depth = 1});
    return false;
  }
  ++held->depth;
  return true;
}

void on_set_nest(Call call, void* lock) {
  record(lock_wait_enter, nest_lock, lock_of(call, nest_lock, lock), site_of(call));
  call.pass_on(lock);
  if (!go_deeper(thread_of(call), lock)) return end_wait(call, nest_lock, address(lock));
  record(lock_wait_exit);
  record(lock_nested, address(lock), 1);
}

void on_unset_nest(Call call, void* lock) {
  std::vector<Thread::NestLock>& all = thread_of(call).nest_locks;
  call.pass_on(lock);
  if (const auto held = std::ranges::find(all, lock, &Thread::NestLock::lock); held != all.end()) {
    if (--held->depth > 0) return record(lock_nested, address(lock), 0);
    all.erase(held);
  }
  record(lock_released, nest_lock, address(lock));
}

template <LockKind kind>
int on_test(Call call, void* lock) {
  Thread& thread = thread_of(call);
  record(lock_test, kind, address(lock), site_of(call));
  const int result = call.pass_on<int>(lock);
  if (result == 0) return 0;
  if (kind == test_nest_lock && go_deeper(thread, lock)) {
    record(lock_nested, address(lock), 1);
  } else {
    record(lock_acquired, kind, address(lock), site_of(call));
  }
  return result;
}

template <LockKind kind>
void on_init(Call call, void* lock) {
  record(lock_init, kind, lock_of(call, kind, lock), site_of(call));
  call.pass_on(lock);
}

template <LockKind kind>
void on_destroy(Call call, void* lock) {
  record(lock_destroy, lock_of(call, kind, lock), site_of(call));
  call.pass_on(lock);
}

constexpr std::array lock_functions{
    handled_by<&Mutex<critical>::set>("GOMP_critical_start"),
    handled_by<&Mutex<critical>::unset>("GOMP_critical_end"),
    handled_by<&Mutex<critical, void*>::set>("GOMP_critical_name_start"),
    handled_by<&Mutex<critical, void*>::unset>("GOMP_critical_name_end"),
    handled_by<&Mutex<atomic>::set>("GOMP_atomic_start"),
    handled_by<&Mutex<atomic>::unset>("GOMP_atomic_end"),
    handled_by<&Mutex<ordered>::set>("GOMP_ordered_start"),
    handled_by<&Mutex<ordered>::unset>("GOMP_ordered_end"),
    handled_by<&Mutex<LockKind::lock, void*>::set>("omp_set_lock omp_set_lock_"),
    handled_by<&Mutex<LockKind::lock, void*>::unset>("omp_unset_lock omp_unset_lock_"),
    handled_by<on_set_nest>("omp_set_nest_lock omp_set_nest_lock_"),
    handled_by<on_unset_nest>("omp_unset_nest_lock omp_unset_nest_lock_"),
    handled_by<on_test<test_lock>>("omp_test_lock omp_test_lock_"),
    handled_by<on_test<test_nest_lock>>("omp_test_nest_lock omp_test_nest_lock_"),
    handled_by<on_init<LockKind::lock>>("omp_init_lock omp_init_lock_"),
    handled_by<on_init<nest_lock>>("omp_init_nest_lock omp_init_nest_lock_"),
    handled_by<on_destroy<LockKind::lock>>("omp_destroy_lock omp_destroy_lock_"),
    handled_by<on_destroy<nest_lock>>("omp_destroy_nest_lock omp_destroy_nest_lock_"),
};

}  // namespace

std::span<const EntryPoint> lock_entry_points() { return lock_functions; }

}  // namespace hpctrace::gomp
