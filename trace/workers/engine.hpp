// What a library in lib/hpctrace/engines/ exports as `hpctrace_engine`. There is one for each MPI, so that the
// command itself needs none.
#pragma once

#include <string>
#include <vector>

namespace hpctrace::trace {

struct Engine {
  struct World {
    int size;
    int rank;
  };

  World (*start)();
  // One string for each rank, and one from each.
  std::vector<std::string> (*exchange)(const std::vector<std::string>& outgoing);
  void (*stop)();
};

}  // namespace hpctrace::trace
