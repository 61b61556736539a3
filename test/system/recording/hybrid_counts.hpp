// What programs/hybrid.c says that each rank does.
#pragma once

#include "test/support/job.hpp"

namespace hpctrace::test {

inline void expect_hybrid_mpi(const Events& events, int rank) {
  EXPECT_EQ(events.mpi_calls(rank),
            (Counts{{"Init_thread", 1}, {"Comm_rank", 1}, {"Sendrecv", 5}, {"Allreduce", 5}, {"Finalize", 1}}));
}

inline void expect_hybrid_openmp(const Events& events, int rank) {
  const Events own = events.with("rank", rank);
  const Counts expected{{"parallel_enter", 5},      {"parallel_exit", 5},  {"implicit_task_enter", 15},
                        {"implicit_task_exit", 15}, {"masked_enter", 5},   {"work_enter", 30},
                        {"barrier_enter", 45},      {"task_create", 20},   {"task_enter", 20},
                        {"task_exit", 20},          {"taskwait_enter", 5}, {"lock_wait_enter", 15},
                        {"lock_acquired", 15},      {"lock_released", 15}, {"thread_begin", 3}};
  for (const auto& [name, count] : expected) EXPECT_EQ(own.named(name).size(), count) << name;
}

inline void expect_hybrid(const Events& events) {
  events.expect_proper_nesting();
  for (const int rank : {0, 1}) {
    expect_hybrid_mpi(events, rank);
    expect_hybrid_openmp(events, rank);
  }
}

}  // namespace hpctrace::test
