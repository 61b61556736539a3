// What all workers have matched, as plain data.
#pragma once

#include "analysis/model/overview.hpp"
#include "analysis/mpi/volumes.hpp"

namespace hpctrace::analysis {

struct TrafficSummary {
  struct Communicator {
    std::string name;
    int size = 0;
    bool is_inter = false;
  };

  Volumes volumes;
  std::vector<Communicator> communicators;  // By id, which is the order of their first definitions.
  std::uint64_t unmatched_messages = 0;
  std::uint64_t unknown_messages = 0;
  std::uint64_t mismatched_collectives = 0;
};

void analyse(Pass& pass, TrafficSummary& result);

}  // namespace hpctrace::analysis
