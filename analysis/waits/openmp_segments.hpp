// Puts one process's OpenMP constructs on its timelines, with their wait states.
#pragma once

#include "analysis/openmp/synchronisation.hpp"
#include "analysis/waits/timeline_writer.hpp"

namespace hpctrace::analysis::waits {

class OpenMpSegments {
 public:
  struct Thread {
    openmp::Synchronisation::Scopes scopes;
    std::uint64_t gaps = 0;  // How many there had been when its scopes began.
    std::vector<std::pair<std::uint64_t, ActivityId>> locks;
  };

  OpenMpSegments(const Activities& activities, ActivityNames& names) : activities_(activities), names_(names) {}

  void add(const Event& event, openmp::Construct kind, TimelineWriter& writer, Thread& thread);
  // After a gap, when teams, tasks and locks may have changed unseen.
  void forget() {
    synchronisation_ = {};
    ++gaps_;
  }

  bool hides_tasks = false;

 private:
  void enter(const Event& event, openmp::Construct kind, TimelineWriter& writer);
  void name_after_kernel(const Event& event, openmp::Construct kind, TimelineWriter& writer, Names& names);
  void add_lock(const Event& event, TimelineWriter& writer, Thread& thread);

  const Activities& activities_;
  ActivityNames& names_;
  openmp::Synchronisation synchronisation_;
  std::uint64_t gaps_ = 0;
  std::map<std::uint64_t, ActivityId> kernels_;  // Of the latest teams.
};

}  // namespace hpctrace::analysis::waits
