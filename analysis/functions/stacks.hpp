// What a sampled call path says about the program: whose time it is, and which function answers for it.
#pragma once

#include <unordered_map>

#include "analysis/model/prelude.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::analysis {

// The same for all sites of a function, on every worker.
using FunctionId = std::uint64_t;
FunctionId function_of(const SourceLine& site);

// The innermost frames of the program's own code.
struct Origin {
  SiteId line = unknown_site;
  std::array<SiteId, 3> callers{};     // Innermost first, each in another function.
  SiteId named_caller = unknown_site;  // Only if `line` has no name.
  SiteId callee = unknown_site;        // The library function that `line` calls.
  std::uint32_t is_io = 0;

  auto operator<=>(const Origin&) const = default;
};

struct Stack {
  // That of the innermost frame outside the system's libraries. `system` if there is none.
  Owner owner = Owner::system;
  PathId in_program = no_path;  // The path as far as the program's innermost frame.
  Origin origin;
  bool reads_clock = false;  // It is in MPI_Wtime or omp_get_wtime.
};

class Stacks {
 public:
  explicit Stacks(const Catalog& names) : catalog(names) {}

  const Stack& operator[](PathId path);

  const Catalog& catalog;

 private:
  [[nodiscard]] Stack make(PathId path) const;

  std::unordered_map<PathId, Stack> known_;
};

// The nearest caller that has a name, if the path ends in a function without one.
SiteId named_caller(const Catalog& catalog, PathId path);

}  // namespace hpctrace::analysis
