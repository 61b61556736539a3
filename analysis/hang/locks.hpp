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
    const trace::Type& type = *event.type;
    if (!type.is_openmp() || !type.name.starts_with("lock_")) return;
    const Lock lock{event.rank, event.bits("lock")};
    if (type.name == "lock_wait_enter") awaited_[{event.rank, event.thread}] = lock;
    if (type.name == "lock_wait_exit") awaited_.erase({event.rank, event.thread});
    if (type.name == "lock_acquired") holders_[lock] = {event.thread, event.site};
    // A release is reported after the fact, and so may come after the next thread's acquisition.
    const auto held = type.name == "lock_released" ? holders_.find(lock) : holders_.end();
    if (held != holders_.end() && held->second.thread == event.thread) holders_.erase(held);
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
