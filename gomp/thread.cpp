#include "gomp/thread.hpp"

#include <pthread.h>

#include <cerrno>

namespace hpctrace::gomp {
namespace {

void end_thread(void* /*thread*/) {
  Thread* thread = std::exchange(current_thread, nullptr);
  thread->record_late_ends();
  thread->drop_dependences();
  record(thread_end);
  delete thread;
}

// A key, because a thread_local's destructor would also run at exit, before the regions of other destructors.
void end_with_thread(Thread* thread) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, end_thread) == 0;
  if (has_key) pthread_setspecific(key, thread);
}

void add_to_trace(const Runtime& runtime) {
  if (runtime.is_in_trace) return;
  if (add_runtime("GCC's libgomp, " + runtime.path)) {
    stacks::start();
    std::atomic_ref(options.records_chunks).store(wants_omp_dispatch());
    std::atomic_ref(options.records_late_ends).store(!records_are_buffered());
  }
  runtime.is_in_trace = true;
}

}  // namespace

constinit Options options;
[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* current_thread = nullptr;

Thread& meet(const Runtime& runtime, bool is_worker) noexcept {
  const int program_errno = errno;
  add_to_trace(runtime);
  if (current_thread == nullptr) {
    current_thread = new Thread;
    end_with_thread(current_thread);
    record(thread_begin, is_worker ? ThreadKind::worker : ThreadKind::initial);
  }
  current_thread->runtime = &runtime;
  errno = program_errno;
  return *current_thread;
}

void Thread::confirm_barrier() noexcept {
  const auto [since, site] = *std::exchange(possible_barrier, std::nullopt);
  if (!is_wanted(barrier_enter.id)) return;
  ThreadRecorder& recorder = this_thread();
  recorder.add(std::max(since, recorder.last_time()), barrier_enter, BarrierKind::workshare_barrier, site);
}

void Thread::record_late_ends() noexcept {
  if (!std::exchange(has_late_ends, false)) return;
  record(barrier_exit);
  record(implicit_task_exit);
}

WorkKind loop_kind(unsigned long schedule, const Runtime& runtime) {
  constexpr unsigned long monotonic = 0x80000000;
  if ((schedule & ~monotonic) == at_run_time && runtime.schedule != nullptr) {
    unsigned chosen = 0;
    int chunk = 0;
    runtime.schedule(&chosen, &chunk);
    schedule = chosen;
  }
  switch (schedule & ~monotonic) {
    case statically: return WorkKind::static_loop;
    case dynamically: return WorkKind::dynamic_loop;
    case guided: return WorkKind::guided_loop;
    default: return WorkKind::other_loop;
  }
}

}  // namespace hpctrace::gomp
