// What the launcher tells a process, before and without MPI.
#pragma once

#include <set>
#include <string>

#include "core/job/launchers.hpp"
#include "core/support/environment.hpp"

namespace hpctrace {

// Empty outside a launcher.
std::optional<int> launched_rank(const Environment& environment);
// How many ranks the job has. 1 outside a launcher, and where it does not say.
int launched_ranks(const Environment& environment);
// Whether the launcher, or Slurm around it, may kill what its ranks leave running.
bool kills_stragglers(const Environment& environment);

struct Launch {
  // Null without one.
  const Launcher* launcher = nullptr;
  Wireup wireup = Wireup::none;
  int rank = 0;
  // 0 where the launcher does not say.
  int ranks = 1;
  // The launcher's process on this node, whose children the ranks are. 0 without a launcher.
  pid_t daemon = 0;
  // The same in every process of one job, and in no other job.
  std::string job;
  // The launcher gave the job no name, so `job` holds at best on this node. See world.hpp.
  bool is_job_unnamed = true;

  // Of launchers inside one another, the innermost counts.
  static Launch of_this_process(const Environment& environment);
};

// Whether `daemon` has a running rank beyond those seen. Such a rank may yet load us.
bool has_other_ranks(pid_t daemon, const std::set<int>& seen);

}  // namespace hpctrace
