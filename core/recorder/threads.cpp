#include "core/recorder/threads.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <bit>
#include <climits>
#include <mutex>
#include <utility>
#include <vector>

#include "core/recorder/recorder.hpp"
#include "core/recorder/sample_support.hpp"
#include "core/support/system_calls.hpp"
#include "core/support/thread_birth.hpp"

namespace hpctrace {
namespace {

// Never destroyed: the OpenMP runtime calls back after all destructors have run.
struct Threads {
  explicit Threads(Transport& through) : transport(through) {}

  Transport& transport;
  FindThreadBirth* find_birth = nullptr;
  pthread_key_t key{};
  std::atomic<std::uint32_t> count = 0;
  std::mutex idle_lock;
  std::vector<ThreadRecorder*> idle;
};

Threads* threads = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::optional<std::uint32_t> own_number;

ThreadRecorder* recorder_for(std::uint32_t thread) {
  {
    const std::lock_guard lock(threads->idle_lock);
    for (auto idle = threads->idle.rbegin(); idle != threads->idle.rend(); ++idle) {
      if (!(*idle)->take_over(thread)) continue;
      ThreadRecorder* const recorder = std::exchange(*idle, threads->idle.back());
      threads->idle.pop_back();
      return recorder;
    }
  }
  return new ThreadRecorder(&threads->transport, thread);
}

void record_origin(ThreadRecorder& recorder, std::uint32_t thread) {
  if (threads->find_birth == nullptr) return;
  ThreadBirth& birth = *threads->find_birth();
  birth.number = static_cast<std::int32_t>(thread);
  const Ticks born = threads->transport.clock() == ClockKind::cycle_counter ? birth.cycle_counter : birth.monotonic;
  const Ticks now = recorder.last_time();
  if (born != Ticks{} && born <= now) recorder.append(now, core::thread_origin, birth.parent, Duration{now - born});
}

void start_thread() {
  const Uninterrupted guard;
  if (current_recorder != nullptr) return;  // A signal handler came first.
  if (may_record_again()) {
    const std::uint32_t thread = threads->count++;
    current_recorder = recorder_for(thread);
    threads->transport.count_thread();
    current_recorder->append(current_recorder->now(), core::thread_start, thread_id(), sched_getcpu());
    record_origin(*current_recorder, thread);
    own_number = thread;
    call_hook(recorder_hooks.on_thread_numbered);
  } else {
    current_recorder = new ThreadRecorder(nullptr, 0);
  }
  pthread_setspecific(threads->key, std::bit_cast<void*>(std::uintptr_t{PTHREAD_DESTRUCTOR_ITERATIONS}));
}

void end_thread(void* rounds_left) {
  // Other keys' destructors may yet record, the OpenMP runtime's among them, so wait for the last round.
  if (const auto rounds = std::bit_cast<std::uintptr_t>(rounds_left); rounds > 1) {
    pthread_setspecific(threads->key, std::bit_cast<void*>(rounds - 1));
    return;
  }
  const Uninterrupted guard;
  record(core::thread_stop);
  ThreadRecorder* const recorder = std::exchange(current_recorder, nullptr);
  if (!recorder->leave()) {
    delete recorder;
    return;
  }
  const std::lock_guard lock(threads->idle_lock);
  threads->idle.push_back(recorder);
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadRecorder* current_recorder = nullptr;

void record_threads_through(Transport& transport) {
  threads = new Threads(transport);
  pthread_key_create(&threads->key, end_thread);
  threads->find_birth = reinterpret_cast<FindThreadBirth*>(dlsym(RTLD_DEFAULT, "hpctrace_thread_birth"));
  dlerror();
}

std::optional<std::uint32_t> number_of_this_thread() noexcept { return own_number; }

ThreadRecorder& find_free_recorder() noexcept {
  if (current_recorder == nullptr) start_thread();
  ThreadRecorder* recorder = current_recorder;
  while (recorder->is_busy()) recorder = &recorder->further();
  return *recorder;
}

}  // namespace hpctrace
