// The starts of command lines for programs/launcher.c, with the variables that each real launcher gives its ranks.
#pragma once

#include "test/support/job.hpp"

namespace hpctrace::test {

inline const std::string pmi = " PMI_FD=%f PMI_RANK=%r PMI_SIZE=%n";
inline const std::string slurm_step =
    " SLURM_JOB_ID=7 SLURM_STEP_ID=$BASHPID SLURM_PROCID=%r SLURM_STEP_NUM_TASKS=%n SLURM_TASK_PID=%p";

// `shape` is the number of nodes, and of tasks on each.
inline std::string stand_in(const std::string& shape, const std::string& variables) {
  return "$PLAIN/launcher " + shape + variables + " -- ";
}

inline std::string srun(const std::string& shape) {
  return stand_in(shape, slurm_step + pmi + " PMI_JOBID=7.$BASHPID");
}

inline const std::string ring_ends = "$MPICH/ring_ends ";
inline const std::string with_preload = "HPCTRACE_OUTPUT=trace LD_PRELOAD=$LIBRARY ";

// What programs/ring_ends.c sends.
inline void expect_whole_ring(const json& report, int ranks) {
  std::vector<Traffic> ring;
  for (int rank = 0; rank < ranks; ++rank) ring.push_back({rank, (rank + 1) % ranks, 300, 1200});
  EXPECT_EQ(messages_in(report), ring);
  EXPECT_EQ(report["ranks"], ranks);
  EXPECT_EQ(report["lost_events"], 0);
  EXPECT_EQ(report["unmatched_messages"], 0);
}

// And the trace is finished, and the only one.
inline void expect_one_ring(const Sandbox& sandbox, const Result& result, int ranks) {
  EXPECT_EQ(sandbox.run("echo trace* trace/*").out, "trace trace/ctf trace/hpctrace.xml\n") << result.out << result.err;
  expect_whole_ring(json::parse(sandbox.must("hpctrace report --json trace").out), ranks);
}

}  // namespace hpctrace::test
