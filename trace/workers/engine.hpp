// What a library in lib/hpctrace/engines/ offers. There is one for each MPI, so that the command itself needs none.
#pragma once

#include "trace/workers/workers.hpp"

namespace hpctrace::trace {

// The processes of MPI_COMM_WORLD. Destroying it finalizes MPI.
class MpiWorkers : public Workers {
 public:
  // Takes the place of this process's next collective, which then throws on the others. Returns the first failure.
  virtual std::string agree_on_failure(const std::string& own) = 0;

 protected:
  using Workers::Workers;
};

// Exported as `hpctrace_start_workers`. The caller owns the result.
using StartWorkers = MpiWorkers*();

}  // namespace hpctrace::trace
