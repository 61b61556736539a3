// Locks, critical sections, atomics and ordered regions. Holding does not nest, so it is two instants, not a slice.
#include "core/recorder/loaded_module.hpp"
#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

// Older versions of libomp, 14 and 16 among them, report a test as a wait, which never ends if the test fails. Only
// the function that calls back tells the two apart.
constinit AddressRange code_of_test{};
constinit AddressRange code_of_nest_test{};

LockKind true_kind(ompt_mutex_t reported, const void* caller) {
  const auto at = std::bit_cast<std::uintptr_t>(caller);
  if (reported == ompt_mutex_lock && code_of_test.contains(at)) return LockKind::test_lock;
  if (reported == ompt_mutex_nest_lock && code_of_nest_test.contains(at)) return LockKind::test_nest_lock;
  return static_cast<LockKind>(reported);
}

void find_tests(const void* in_runtime) {
  const std::vector<LoadedModule> modules = loaded_modules();
  const LoadedModule* runtime = module_at(std::bit_cast<std::uintptr_t>(in_runtime), modules);
  if (runtime == nullptr) return;
  code_of_test = runtime->definition("__kmpc_test_lock").value_or(AddressRange{});
  code_of_nest_test = runtime->definition("__kmpc_test_nest_lock").value_or(AddressRange{});
}

bool only_tests(LockKind kind) { return kind == LockKind::test_lock || kind == LockKind::test_nest_lock; }

void on_acquire(ompt_mutex_t reported, unsigned /*hint*/, unsigned /*implementation*/, ompt_wait_id_t lock,
                const void* call_site) noexcept {
  const LockKind kind = true_kind(reported, __builtin_return_address(0));
  record(only_tests(kind) ? lock_test : lock_wait_enter, kind, Hex64{lock}, site_at(call_site));
}

void on_acquired(ompt_mutex_t reported, ompt_wait_id_t lock, const void* call_site) noexcept {
  if (!is_wanted(lock_acquired.id)) return;
  const LockKind kind = true_kind(reported, __builtin_return_address(0));
  ThreadRecorder& thread = this_thread();
  const Ticks now = thread.now();
  if (!only_tests(kind)) thread.add(now, lock_wait_exit);
  thread.add(now, lock_acquired, kind, Hex64{lock}, site_at(call_site));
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
  find_tests(registry.find<const void*>("ompt_set_callback"));
  registry.add<ompt_callback_mutex_acquire_t>(ompt_callback_mutex_acquire, "mutex_acquire", on_acquire);
  registry.add<ompt_callback_mutex_t>(ompt_callback_mutex_acquired, "mutex_acquired", on_acquired);
  registry.add<ompt_callback_mutex_t>(ompt_callback_mutex_released, "mutex_released", on_released);
  registry.add<ompt_callback_nest_lock_t>(ompt_callback_nest_lock, "nest_lock", on_nest_lock);
  registry.add<ompt_callback_mutex_acquire_t>(ompt_callback_lock_init, "lock_init", on_init);
  registry.add<ompt_callback_mutex_t>(ompt_callback_lock_destroy, "lock_destroy", on_destroy);
}

}  // namespace hpctrace::omp
