#include "tools/team/threads.hpp"

#include <sched.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/support/file.hpp"
#include "core/support/process.hpp"

namespace hpctrace::team {
namespace {

struct Interrupted : std::exception {};

// Where the threads of one process meet. The first one sorts everyone's parcels while the others wait.
class Meeting {
 public:
  Meeting(Team& processes, std::size_t threads) : processes_(processes), trays_(threads) {}

  Parcels exchange(std::size_t thread, Parcels parcels) {
    std::unique_lock guard(lock_);
    trays_[thread] = std::move(parcels);
    const std::size_t round = round_;
    if (++arrived_ == trays_.size()) all_arrived_.notify_one();
    if (thread == 0) {
      all_arrived_.wait(guard, [this] { return arrived_ == trays_.size() || failure_; });
      if (failure_) throw Interrupted();
      sort_trays();
      arrived_ = 0;
      ++round_;
      sorted_.notify_all();
    } else {
      sorted_.wait(guard, [&] { return round_ != round || failure_; });
      if (round_ == round) throw Interrupted();
    }
    return std::move(trays_[thread]);
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard guard(lock_);
    if (!failure_) failure_ = std::move(failure);
    all_arrived_.notify_all();
    sorted_.notify_all();
  }
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  void sort_trays() {
    const std::size_t threads = trays_.size();
    const std::size_t first = processes_.place() * threads;
    Parcels outgoing(processes_.size());
    for (Parcels& tray : trays_) {
      for (std::size_t to = 0; to < tray.size(); ++to) {
        if (to / threads != processes_.place()) outgoing[to / threads].put(std::move(tray[to]).release());
      }
    }
    Parcels incoming = processes_.exchange(std::move(outgoing));
    for (std::size_t from = 0; from < trays_.front().size(); ++from) {
      for (std::size_t to = 0; to < threads; ++to) {
        if (from / threads != processes_.place()) {
          trays_[to][from] = Parcel(incoming[from / threads].take<std::string>());
        } else if (from - first < to) {
          std::swap(trays_[to][from], trays_[from - first][first + to]);
        }
      }
    }
  }

  Team& processes_;
  std::vector<Parcels> trays_;
  std::mutex lock_;
  std::condition_variable all_arrived_;
  std::condition_variable sorted_;
  std::size_t arrived_ = 0;
  std::size_t round_ = 0;
  std::exception_ptr failure_;
};

class Member final : public Team {
 public:
  Member(Meeting& meeting, const Team& processes, std::size_t threads, std::size_t thread)
      : Team(processes.size() * threads, processes.place() * threads + thread), meeting_(meeting), thread_(thread) {}

  Parcels exchange(Parcels parcels) override { return meeting_.exchange(thread_, std::move(parcels)); }

 private:
  Meeting& meeting_;
  std::size_t thread_;
};

}  // namespace

std::size_t threads_for(Team& processes) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::string cores = host_name() + std::string(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  const auto on_same_cores = static_cast<std::size_t>(std::ranges::count(processes.share(cores), cores));
  return std::ranges::min(processes.share(std::max<std::size_t>(usable_cpus() / on_same_cores, 1)));
}

void on_threads(Team& processes, std::size_t threads, const std::function<void(Team&)>& work) {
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

}  // namespace hpctrace::team
