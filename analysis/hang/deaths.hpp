// Which ranks ended the job, as opposed to those that the launcher or the user then killed.
#pragma once

#include <string>
#include <vector>

#include "analysis/model/prelude.hpp"
#include "trace/model/integrity.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace::analysis {

struct Death {
  int rank = 0;
  std::string how;    // "got signal 11 (SIGSEGV)". Empty where only the others' waiting points to the rank.
  std::string where;  // "in its own code after MPI_Barrier at a.c:9".
  SourceLine site;
  Time time{};  // When it was last seen.
};

// What the trace shows of a rank's end.
struct LastSight {
  Death place;
  std::string abort;  // The function, if it has called one that aborts.
  bool skipped_finalize = false;
  bool is_in_mpi = false;
  bool is_awaited = false;  // By another rank.
};

// The first to die comes first.
std::vector<Death> find_deaths(const std::vector<LastSight>& ranks, const trace::Integrity& integrity,
                               bool is_deadlocked);

}  // namespace hpctrace::analysis
