// Who holds each OpenMP lock, and who waits for it.
#pragma once

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis {

class Locks final : public trace::EventSink {
 public:
  struct Holder {
    std::uint32_t thread;
    SiteId site;
  };

  void add(const Event& event) override {
    const ThreadId id{event.rank, event.thread};
    if (const auto wait = event.get_if<omp::lock_wait_enter>()) awaited_[id] = {id.rank, wait->lock};
    if (event.is(omp::lock_wait_exit)) awaited_.erase(id);
    if (const auto taken = event.get_if<omp::lock_acquired>())
      holders_[{id.rank, taken->lock}] = {id.thread, event.site};
    if (const auto released = event.get_if<omp::lock_released>()) {
      // A release is reported after the fact, and so may come after the next thread's acquisition.
      const auto held = holders_.find({id.rank, released->lock});
      if (held != holders_.end() && held->second.thread == id.thread) holders_.erase(held);
    }
  }

  // Empty unless the thread waits for a lock whose holder is known.
  [[nodiscard]] std::optional<Holder> holder_awaited_by(ThreadId id) const {
    const auto lock = awaited_.find(id);
    const auto held = lock == awaited_.end() ? holders_.end() : holders_.find(lock->second);
    return held == holders_.end() ? std::nullopt : std::optional(held->second);
  }

 private:
  using Lock = std::pair<int, std::uint64_t>;
  std::map<Lock, Holder> holders_;
  std::map<ThreadId, Lock> awaited_;
};

}  // namespace hpctrace::analysis
