#include "collector/job_watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "collector/sinks/notes.hpp"
#include "core/support/text.hpp"

namespace hpctrace {

JobWatch::JobWatch(const ShmFolder& shm, NodeFolder node, const Settings& settings, const Installation& installation)
    : control_(shm.control()), node_(std::move(node)), settings_(settings), command_(installation.command()) {}

void JobWatch::observe(std::uint64_t activity) {
  const Seconds age = std::chrono::nanoseconds(read_nanoseconds(CLOCK_MONOTONIC) - control_.started);
  if ((reasons_ & paused_for_good) == 0) {
    reasons_ = settings_.start_after && age < *settings_.start_after ? paused_by_limit : 0;
    if (settings_.stop_after && age >= *settings_.stop_after) {
      stop_recording(fmt::format("the time window closed after {}", format_seconds(settings_.stop_after->count())));
    } else if (settings_.max_size && control_.is_at_size_limit) {
      stop_recording(fmt::format("the size limit of {} was reached after {}", format_bytes(*settings_.max_size),
                                 format_seconds(age.count())));
    }
    control_.outside_limits = reasons_ != 0;
  }
  if (settings_.hang_timeout) watch_for_hang(activity, age);
}

void JobWatch::stop_recording(const std::string& why) {
  reasons_ = paused_for_good;
  tell(node_, "recording stopped: " + why + ".");
}

void JobWatch::watch_for_hang(std::uint64_t activity, Seconds age) {
  if (activity != std::exchange(last_activity_, activity) || reasons_ != 0 || activity == 0) {
    last_progress_ = age;
    hang_reported_ = false;
  }
  if (where_ && where_->poll()) where_.reset();
  if (hang_reported_ || age - last_progress_ < *settings_.hang_timeout) return;
  hang_reported_ = true;
  say(fmt::format("no rank has made progress for {}:", format_seconds(settings_.hang_timeout->count())));
  if (settings_.relay) say("a node may see only its own ranks. 'hpctrace where' on the relay's host sees all.");
  where_.emplace([this] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::vector<std::string> command{command_, "where", node_.trace().path()};
    return execv(command_.c_str(), exec_array(command).data());
  });
}

}  // namespace hpctrace
