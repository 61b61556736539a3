// What the launcher tells a process, before and without MPI.
#pragma once

#include <set>
#include <string>

#include "core/support/environment.hpp"

namespace hpctrace {

// Empty outside a launcher.
std::optional<int> launched_rank(const Environment& environment);
// How many ranks the job has. 1 outside a launcher.
int launched_ranks(const Environment& environment);

struct Launch {
  int rank = 0;
  int ranks = 1;
  // The launcher's process on this node, whose children the ranks are. 0 without a launcher.
  pid_t daemon = 0;
  // The same in every process of one job, and in no other job.
  std::string job;

  static Launch of_this_process(const Environment& environment);
};

// Whether `daemon` has a running rank beyond those seen. Such a rank may yet load us.
bool has_other_ranks(pid_t daemon, const std::set<int>& seen);

}  // namespace hpctrace
