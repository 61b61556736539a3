// Where each thread is when the trace ends, and why it may be stuck there.
#pragma once

#include "analysis/hang/deaths.hpp"
#include "analysis/hang/wait_graph.hpp"
#include "analysis/profile/call_profile.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::analysis {

struct Whereabouts {
  // Ranks whose thread of one number is in the same place.
  struct Place {
    std::vector<int> ranks;
    std::optional<std::uint32_t> thread;  // Empty where the rank has only one.
    std::string what;                     // "MPI_Recv from 0, tag 7, at halo.c:31".
    std::optional<Time> duration;         // The shortest.
    SourceLine site{};
    std::string doing{};             // Outside MPI, by its last sample: "running solve at a.c:12".
    std::vector<SourceLine> path{};  // Of that sample, or else of the call. Outermost first.
  };

  trace::Integrity integrity;
  std::vector<OpenCall> open_calls;
  std::vector<Place> places;
  Deadlock deadlock;
  std::vector<Death> deaths;
  std::vector<std::string> clues;
};

Whereabouts find_whereabouts(trace::Trace& trace);

}  // namespace hpctrace::analysis
