// libgomp does not say which task waits for which, so that is worked out from the depend clauses.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/events/openmp.hpp"

namespace hpctrace::gomp {

// Among the children of one task.
class Dependences {
 public:
  // Records a new task's clauses, which GCC passes as one array, and its edges from earlier tasks.
  void add(omp::Id task, void* const* clauses);

 private:
  struct Variable {
    omp::Id writer = 0;
    std::vector<omp::Id> readers;  // Since the writer.
    std::uint64_t last_use = 0;
  };

  void add(omp::Id task, omp::DependenceKind kind, const void* address);

  std::unordered_map<const void*, Variable> variables_;
  std::vector<omp::Id> predecessors_;
  std::uint64_t tasks_ = 0;
};

}  // namespace hpctrace::gomp
