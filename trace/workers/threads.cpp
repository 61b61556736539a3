#include "trace/workers/threads.hpp"

#include <sched.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/support/file.hpp"
#include "core/support/process.hpp"

namespace hpctrace::trace {
namespace {

struct Interrupted : std::exception {};

struct Message {
  std::size_t from;
  std::size_t to;
  PackBuffer buffer;

  static auto members(auto& self) { return std::tie(self.from, self.to, self.buffer); }
};
using Messages = std::vector<Message>;

class Barrier {
 public:
  explicit Barrier(std::size_t threads) : threads_(threads) {}

  // Once all have arrived, the first thread runs `step` while the others still wait.
  void wait(std::size_t thread, const std::function<void()>& step) {
    std::unique_lock guard(lock_);
    const std::size_t round = round_;
    if (++arrived_ == threads_) all_arrived_.notify_one();
    if (thread == 0) {
      all_arrived_.wait(guard, [this] { return arrived_ == threads_ || failure_; });
      if (failure_) throw Interrupted();
      step();
      arrived_ = 0;
      ++round_;
      released_.notify_all();
    } else {
      released_.wait(guard, [&] { return round_ != round || failure_; });
      if (round_ == round) throw Interrupted();
    }
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard guard(lock_);
    if (!failure_) failure_ = std::move(failure);
    all_arrived_.notify_all();
    released_.notify_all();
  }
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  std::size_t threads_;
  std::mutex lock_;
  std::condition_variable all_arrived_;
  std::condition_variable released_;
  std::size_t arrived_ = 0;
  std::size_t round_ = 0;
  std::exception_ptr failure_;
};

// Each thread puts its input here before the barrier. The results stay until all have reached the next one.
struct Shared {
  Workers& processes;
  std::size_t threads;
  Barrier barrier{threads};
  std::vector<std::int64_t> numbers = std::vector<std::int64_t>(threads);
  PackBuffers buffers = PackBuffers(threads);
  std::vector<Messages> messages = std::vector<Messages>(threads);
  std::int64_t least = 0;
  PackBuffer broadcast{};
};

// A collective among the threads, within which the first makes the same collective among the processes.
class Thread final : public Workers {
 public:
  Thread(Shared& shared, std::size_t thread)
      : Workers(shared.processes.size() * shared.threads, shared.processes.index() * shared.threads + thread),
        shared_(shared),
        thread_(thread) {}

  PackBuffers all_to_all(PackBuffers buffers) override {
    Messages& own = shared_.messages[thread_];
    for (std::size_t to = 0; to < size(); ++to) {
      if (buffers[to].has_more()) own.push_back({index(), to, std::exchange(buffers[to], {})});
    }
    shared_.barrier.wait(thread_, [this] { deliver_messages(); });
    for (Message& message : std::exchange(own, {})) buffers[message.from] = std::move(message.buffer);
    return buffers;
  }

  std::int64_t min(std::int64_t own) override {
    shared_.numbers[thread_] = own;
    shared_.barrier.wait(thread_, [this] { shared_.least = shared_.processes.min(std::ranges::min(shared_.numbers)); });
    return shared_.least;
  }

 private:
  PackBuffers gather_buffers(PackBuffer own) override {
    shared_.buffers[thread_] = std::move(own);
    PackBuffers all;
    shared_.barrier.wait(thread_, [&] {
      all = shared_.processes.gather_rows(std::exchange(shared_.buffers, PackBuffers(shared_.threads)));
    });
    return all;
  }

  PackBuffer broadcast_buffer(PackBuffer own, std::size_t from) override {
    shared_.buffers[thread_] = std::move(own);
    shared_.barrier.wait(thread_, [&] {
      shared_.broadcast = shared_.processes.broadcast(shared_.buffers[from % shared_.threads], from / shared_.threads);
    });
    return shared_.broadcast;
  }

  void deliver_messages() {
    const auto deliver = [this](Message message) {
      shared_.messages[message.to % shared_.threads].push_back(std::move(message));
    };
    Messages sent;
    for (Messages& some : shared_.messages) std::ranges::move(std::exchange(some, {}), back_inserter(sent));
    PackBuffers remote(shared_.processes.size());
    for (Message& message : sent) {
      if (const std::size_t process = message.to / shared_.threads; process == shared_.processes.index()) {
        deliver(std::move(message));
      } else {
        remote[process].put(std::exchange(message, {}));
      }
    }
    for (PackBuffer& arrived : shared_.processes.all_to_all(std::move(remote))) {
      while (arrived.has_more()) deliver(arrived.take<Message>());
    }
  }

  Shared& shared_;
  std::size_t thread_;
};

// A limit on processes or memory may allow fewer. The calling thread counts as one.
std::size_t threads_that_start(std::size_t wanted) {
  std::mutex gate;
  std::vector<std::jthread> others;
  const std::lock_guard closed(gate);
  try {
    while (others.size() + 1 < wanted) others.emplace_back([&gate] { const std::lock_guard passed(gate); });
  } catch (const std::system_error&) {
    return others.size() / 2 + 1;  // The others leave room for the work itself.
  }
  return others.size() + 1;
}

}  // namespace

std::size_t threads_for(Workers& processes) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::string cores = host_name() + std::string(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const auto on_same_cores = static_cast<std::size_t>(std::ranges::count(processes.all_gather(cores), cores));
  return processes.min(static_cast<std::int64_t>(threads_that_start(usable_cpus() / on_same_cores)));
}

void on_threads(Workers& processes, std::size_t threads, const std::function<void(Workers&)>& work) {
  if (threads <= 1) return work(processes);
  Shared shared{processes, threads};
  const auto take_part = [&](std::size_t thread) {
    try {
      Thread worker(shared, thread);
      work(worker);
    } catch (...) {
      shared.barrier.fail(std::current_exception());
    }
  };
  {
    std::vector<std::jthread> others;
    try {
      for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(take_part, thread);
    } catch (const std::system_error& refusal) {
      shared.barrier.fail(std::make_exception_ptr(
          Error(std::string("cannot start a thread: ") + refusal.what() + ". Use fewer cores, as with taskset.")));
    }
    take_part(0);
  }
  if (shared.barrier.failure()) std::rethrow_exception(shared.barrier.failure());
}

}  // namespace hpctrace::trace
