// Locks, critical sections, atomics and ordered regions. Holding does not nest, so it is two instants, not a slice.
#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

bool only_tests(ompt_mutex_t kind) { return kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock; }

void on_acquire(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/, ompt_wait_id_t lock,
                const void* call_site) noexcept {
  record(only_tests(kind) ? lock_test : lock_wait_enter, static_cast<LockKind>(kind), Hex64{lock}, site_at(call_site));
}

void on_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void* call_site) noexcept {
  if (!is_wanted(lock_acquired.id)) return;
  ThreadRecorder& thread = this_thread();
  const Ticks now = thread.now();
  if (!only_tests(kind)) thread.add(now, lock_wait_exit);
  thread.add(now, lock_acquired, static_cast<LockKind>(kind), Hex64{lock}, site_at(call_site));
}

void on_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void* /*call_site*/) noexcept {
  record(lock_released, static_cast<LockKind>(kind), Hex64{lock});
}

// Comes instead of `acquired` and `released` while the thread already holds a nest lock.
void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t lock, const void* /*call_site*/) noexcept {
  const bool deeper = endpoint == ompt_scope_begin;
  if (deeper) record(lock_wait_exit);
  record(lock_nested, Hex64{lock}, deeper ? 1 : 0);
}

void on_init(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/, ompt_wait_id_t lock,
             const void* call_site) noexcept {
  record(lock_init, static_cast<LockKind>(kind), Hex64{lock}, site_at(call_site));
}

void on_destroy(ompt_mutex_t /*kind*/, ompt_wait_id_t lock, const void* call_site) noexcept {
  record(lock_destroy, Hex64{lock}, site_at(call_site));
}

}  // namespace

void register_locks(Registry& registry) {
  registry.add<ompt_callback_mutex_acquire_t>(ompt_callback_mutex_acquire, "mutex_acquire", on_acquire);
  registry.add<ompt_callback_mutex_t>(ompt_callback_mutex_acquired, "mutex_acquired", on_acquired);
  registry.add<ompt_callback_mutex_t>(ompt_callback_mutex_released, "mutex_released", on_released);
  registry.add<ompt_callback_nest_lock_t>(ompt_callback_nest_lock, "nest_lock", on_nest_lock);
  registry.add<ompt_callback_mutex_acquire_t>(ompt_callback_lock_init, "lock_init", on_init);
  registry.add<ompt_callback_mutex_t>(ompt_callback_lock_destroy, "lock_destroy", on_destroy);
}

}  // namespace hpctrace::omp
