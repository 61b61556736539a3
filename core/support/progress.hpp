// How far a long command has come, as one line on a terminal. It shows after a second, and is wiped at the end.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

namespace hpctrace {

class Progress {
 public:
  // `total` is in the caller's own units. If it is 0, the line counts events instead of per cent.
  Progress(std::string activity, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // From any thread. It reads the clock, so call it for a block of work and not for each event.
  void advance(std::uint64_t amount);

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  std::uint64_t total_;
  bool is_wanted_;
  std::atomic<bool> is_shown_ = false;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<Clock::time_point> next_update_;
};

}  // namespace hpctrace
