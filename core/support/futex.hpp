// Sleeping on a word that processes share.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>

namespace hpctrace {

class Futex {
 public:
  [[nodiscard]] std::uint32_t value() const noexcept { return value_.load(); }

  void notify() noexcept {
    value_.fetch_add(1);
    if (sleepers_.load() != 0) syscall(SYS_futex, &value_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
  }

  // Returns at once if `notify` was called since `value()` gave `seen`.
  void wait(std::uint32_t seen, std::chrono::microseconds limit) noexcept {
    const timespec timeout{.tv_sec = limit.count() / 1'000'000, .tv_nsec = limit.count() % 1'000'000 * 1000};
    sleepers_.fetch_add(1);
    syscall(SYS_futex, &value_, FUTEX_WAIT, seen, &timeout, nullptr, 0);
    sleepers_.fetch_sub(1);
  }

 private:
  std::atomic<std::uint32_t> value_;
  std::atomic<std::uint32_t> sleepers_;
};

}  // namespace hpctrace
