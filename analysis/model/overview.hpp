// What every result refers to, and how the work for it is laid out.
#pragma once

#include "analysis/model/selection.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace::analysis {

class Pass;

struct Overview {
  trace::Integrity integrity;
  Selection selection;
  bool is_partial = false;        // Filtered, paused, or with gaps.
  std::vector<SourceLine> sites;  // By SiteId.

  [[nodiscard]] const SourceLine& site(SiteId id) const { return sites[id < sites.size() ? id : trace::unknown_site]; }
};

// None of it changes the result.
struct Tuning {
  std::size_t threads = 0;                             // Of each process. 0 for as many as it has cores.
  std::size_t timeline_bytes = std::size_t{64} << 20;  // For each thread. What is beyond goes to a temporary file.
  std::size_t round = 0;                               // Events between exchanges. 0 to suit the trace.
  std::size_t threads_per_home = 512;
};

}  // namespace hpctrace::analysis
