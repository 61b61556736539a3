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

// Where the threads of one process meet. The first one sorts everyone's buffers while the others wait.
class Meeting {
 public:
  Meeting(Workers& processes, std::size_t threads) : processes_(processes), mailboxes_(threads) {}

  PackBuffers all_to_all(std::size_t thread, PackBuffers buffers) {
    std::unique_lock guard(lock_);
    mailboxes_[thread] = std::move(buffers);
    const std::size_t round = round_;
    if (++arrived_ == mailboxes_.size()) all_arrived_.notify_one();
    if (thread == 0) {
      all_arrived_.wait(guard, [this] { return arrived_ == mailboxes_.size() || failure_; });
      if (failure_) throw Interrupted();
      sort_mailboxes();
      arrived_ = 0;
      ++round_;
      sorted_.notify_all();
    } else {
      sorted_.wait(guard, [&] { return round_ != round || failure_; });
      if (round_ == round) throw Interrupted();
    }
    return std::move(mailboxes_[thread]);
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard guard(lock_);
    if (!failure_) failure_ = std::move(failure);
    all_arrived_.notify_all();
    sorted_.notify_all();
  }
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  void sort_mailboxes() {
    const std::size_t threads = mailboxes_.size();
    const std::size_t first = processes_.index() * threads;
    PackBuffers outgoing(processes_.size());
    for (PackBuffers& mailbox : mailboxes_) {
      for (std::size_t to = 0; to < mailbox.size(); ++to) {
        if (to / threads != processes_.index()) outgoing[to / threads].put(std::move(mailbox[to]).release());
      }
    }
    PackBuffers incoming = processes_.all_to_all(std::move(outgoing));
    for (std::size_t from = 0; from < mailboxes_.front().size(); ++from) {
      for (std::size_t to = 0; to < threads; ++to) {
        if (from / threads != processes_.index()) {
          mailboxes_[to][from] = PackBuffer(incoming[from / threads].take<std::string>());
        } else if (from - first < to) {
          std::swap(mailboxes_[to][from], mailboxes_[from - first][first + to]);
        }
      }
    }
  }

  Workers& processes_;
  std::vector<PackBuffers> mailboxes_;
  std::mutex lock_;
  std::condition_variable all_arrived_;
  std::condition_variable sorted_;
  std::size_t arrived_ = 0;
  std::size_t round_ = 0;
  std::exception_ptr failure_;
};

class Member final : public Workers {
 public:
  Member(Meeting& meeting, const Workers& processes, std::size_t threads, std::size_t thread)
      : Workers(processes.size() * threads, processes.index() * threads + thread), meeting_(meeting), thread_(thread) {}

  PackBuffers all_to_all(PackBuffers buffers) override { return meeting_.all_to_all(thread_, std::move(buffers)); }

 private:
  Meeting& meeting_;
  std::size_t thread_;
};

}  // namespace

std::size_t threads_for(Workers& processes) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::string cores = host_name() + std::string(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const auto on_same_cores = static_cast<std::size_t>(std::ranges::count(processes.all_gather(cores), cores));
  return std::ranges::min(processes.all_gather(std::max<std::size_t>(usable_cpus() / on_same_cores, 1)));
}

void on_threads(Workers& processes, std::size_t threads, const std::function<void(Workers&)>& work) {
  if (threads <= 1) return work(processes);
  Meeting meeting(processes, threads);
  const auto take_part = [&](std::size_t thread) {
    try {
      Member member(meeting, processes, threads, thread);
      work(member);
    } catch (...) {
      meeting.fail(std::current_exception());
    }
  };
  {
    std::vector<std::jthread> others;
    try {
      for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(take_part, thread);
    } catch (const std::system_error& refusal) {
      meeting.fail(std::make_exception_ptr(
          Error(std::string("cannot start a thread: ") + refusal.what() + ". Use fewer cores, as with taskset.")));
    }
    take_part(0);
  }
  if (meeting.failure()) std::rethrow_exception(meeting.failure());
}

}  // namespace hpctrace::trace
