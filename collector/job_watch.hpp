// The limits that a user sets on a job: the time window, the size limit and the hang timeout.
#pragma once

#include "core/job/settings.hpp"
#include "core/job/shm_folder.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/child.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

class JobWatch {
 public:
  JobWatch(const ShmFolder& shm, NodeFolder node, const Settings& settings, const Installation& installation);

  // `activity` changes whenever any thread records an event. Failed polls do not count.
  void observe(std::uint64_t activity);
  // The PauseReason bits that every process should have now.
  [[nodiscard]] std::uint8_t pause_reasons() const { return reasons_; }

  [[nodiscard]] bool watches_for_hang() const { return settings_.hang_timeout.has_value(); }
  [[nodiscard]] bool has_deadlines() const { return settings_.start_after || settings_.stop_after; }

 private:
  void stop_recording(const std::string& why);
  void watch_for_hang(std::uint64_t activity, Seconds age);

  Control& control_;
  NodeFolder node_;
  const Settings& settings_;
  fs::path command_;
  std::uint8_t reasons_ = 0;

  std::uint64_t last_activity_ = 0;
  Seconds last_progress_{};
  bool hang_reported_ = false;
  std::optional<Child> where_;
};

}  // namespace hpctrace
