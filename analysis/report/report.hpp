// All that `hpctrace report` says, as plain data. Text and JSON are views of it.
#pragma once

#include "analysis/model/diagnosis.hpp"
#include "analysis/model/selection.hpp"
#include "analysis/mpi/volumes.hpp"
#include "analysis/profile/profile.hpp"
#include "trace/model/trace.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::analysis {

struct OpenCall {
  ThreadId thread;
  std::string name;
  SourceLine site;
  Time duration{};

  static auto members(auto& self) { return std::tie(self.thread, self.name, self.site, self.duration); }
};

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end);

struct Report {
  struct Communicator {
    std::string name;
    int size = 0;
    bool is_inter = false;
  };

  trace::Integrity integrity;
  Selection selection;
  bool is_partial = false;  // Filtered, paused, or with gaps.
  bool is_profile_only = false;
  std::vector<SourceLine> sites;  // By SiteId.
  std::vector<Profile::Row> profile;
  std::map<int, Profile::OpenMpCounts> openmp;  // For every rank.
  std::vector<OpenCall> open_calls;

  Volumes volumes;
  std::vector<Communicator> communicators;  // By id.
  std::uint64_t unmatched_messages = 0;
  std::uint64_t unknown_messages = 0;
  std::uint64_t mismatched_collectives = 0;

  Diagnosis diagnosis;

  [[nodiscard]] const SourceLine& site(SiteId id) const { return sites[id < sites.size() ? id : trace::unknown_site]; }
};

// How the work is laid out. None of it changes the result.
struct Tuning {
  std::size_t threads = 0;                             // Of each process. 0 for as many as it has cores.
  std::size_t timeline_bytes = std::size_t{64} << 20;  // For each thread. What is beyond goes to a temporary file.
  std::size_t round = 0;                               // Events between exchanges. 0 to suit the trace.
  std::size_t threads_per_home = 512;
};

// All processes call it together, with the same trace. The leader gets the report.
Report make_report(trace::Trace& trace, trace::Workers& processes, const Selection& selection = {},
                   const Tuning& tuning = {});
// Without traffic and diagnosis, and several times as fast.
Report make_profile(trace::Trace& trace, trace::Workers& processes, const Selection& selection = {},
                    const Tuning& tuning = {});

}  // namespace hpctrace::analysis
