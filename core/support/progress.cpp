#include "core/support/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace hpctrace {

using namespace std::chrono_literals;

Progress::Progress(std::string activity, std::uint64_t total)
    : activity_(std::move(activity)),
      total_(total),
      is_wanted_(tcgetpgrp(STDERR_FILENO) == getpgrp()),  // A terminal, on which this job is in the foreground.
      next_update_(Clock::now() + 1s) {}

Progress::~Progress() {
  if (is_shown_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void Progress::advance(std::uint64_t amount) {
  if (!is_wanted_) return;
  const std::uint64_t done = done_ += amount;
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_update_;
  if (now < due || !next_update_.compare_exchange_strong(due, now + 200ms)) return;
  is_shown_ = true;
  const std::string share = total_ != 0 ? std::to_string(std::min<std::uint64_t>(100 * done / total_, 99)) + "%"
                                        : std::to_string(done / 1'000'000) + " million events";
  static_cast<void>(std::fputs(("\rhpctrace: " + activity_ + ": " + share + "\033[K").c_str(), stderr));
}

}  // namespace hpctrace
