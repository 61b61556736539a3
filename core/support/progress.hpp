// How far a long command has come, as one line on a terminal. It shows after a second, and is wiped at the end.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

namespace hpctrace {

class Progress {
 public:
  // `total` is in events. If it is 0, the line counts them instead of giving a share.
  Progress(std::string activity, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Of the outermost one on the main thread, from any thread. It reads the clock, so call it for a block of events.
  static void advance(std::uint64_t amount);

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::uint64_t done);

  std::string activity_;
  std::uint64_t total_;
  std::atomic<bool> is_on_screen_ = false;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<Clock::time_point> next_update_;
};

}  // namespace hpctrace
