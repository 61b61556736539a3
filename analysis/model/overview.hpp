// What every result refers to, and how the work for it is laid out.
#pragma once

#include "analysis/model/selection.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::analysis {

class Pass;

// Outermost first, without the frames that start a process or a thread.
std::vector<SiteId> frames_of(const Catalog& catalog, PathId path);
std::vector<SourceLine> call_path(const Catalog& catalog, PathId path);

// What only a summary has.
struct SummaryExtras {
  struct Bin {
    Time begin, end, work, mpi, openmp, idle;
    std::uint64_t calls, sent_bytes, resident_bytes, read_bytes, written_bytes;
  };
  std::vector<Bin> course;
  std::vector<std::string> limits;  // Sentences: what it cannot answer, and which command would.
};

struct Overview {
  trace::Integrity integrity;
  Selection selection;
  bool is_partial = false;        // Filtered, paused, or with gaps.
  std::vector<SourceLine> sites;  // By SiteId.
  std::vector<Frame> paths;       // By PathId.
  std::optional<SummaryExtras> summary;

  // Copies its sites and paths.
  void take_names(const Catalog& catalog);
  // As `frames_of` gives them.
  [[nodiscard]] std::vector<SiteId> frames(PathId path) const;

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
