#include "core/support/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/support/system_calls.hpp"

namespace hpctrace {
namespace {

std::atomic<Progress*> shown_progress = nullptr;

}  // namespace

Progress::Progress(std::string activity, std::uint64_t total)
    : activity_(std::move(activity)), total_(total), next_update_(Clock::now() + std::chrono::seconds(1)) {
  const bool is_in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
  Progress* none = nullptr;
  if (is_in_foreground && thread_id() == getpid()) shown_progress.compare_exchange_strong(none, this);
}

Progress::~Progress() {
  if (shown_progress == this) shown_progress = nullptr;
  if (is_on_screen_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void Progress::advance(std::uint64_t amount) {
  if (Progress* progress = shown_progress) progress->show(progress->done_ += amount);
}

void Progress::show(std::uint64_t done) {
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_update_;
  if (now < due || !next_update_.compare_exchange_strong(due, now + std::chrono::milliseconds(200))) return;
  is_on_screen_ = true;
  const std::string share = total_ != 0 ? std::to_string(std::min<std::uint64_t>(100 * done / total_, 99)) + "%"
                                        : std::to_string(done / 1'000'000) + " million events";
  static_cast<void>(std::fputs(("\rhpctrace: " + activity_ + ": " + share + "\033[K").c_str(), stderr));
}

}  // namespace hpctrace
