// What the other analyses have found, as the root has it.
#pragma once

#include <span>

#include "analysis/functions/node_use.hpp"
#include "analysis/mpi/volumes.hpp"
#include "analysis/profile/call_profile.hpp"
#include "analysis/waits/tally.hpp"

namespace hpctrace::analysis::findings {

struct Facts {
  const trace::Integrity& integrity;
  const Diagnosis& diagnosis;
  const waits::Activities& activities;
  std::span<const waits::Tally> tallies;
  std::span<const Profile::Row> profile;
  std::span<const OpenCall> open_calls;
  const Volumes& volumes;
  std::span<const Volumes::Amount> volumes_by_site;
  std::span<const SourceLine> sites;
  const FunctionProfile& functions;
  const NodeUse& use;
  bool is_whole = false;     // Nothing is lost, left out or unseen.
  bool hides_waits = false;  // A call's other end may be missing, so that its waiting looks like MPI's own time.
  std::size_t ranks = 1;     // Those that the diagnosis looks at.
  std::size_t threads = 1;
  bool is_crowded = false;  // Some of its threads share too few CPUs.

  [[nodiscard]] const SourceLine& site(SiteId id) const { return sites[id < sites.size() ? id : trace::unknown_site]; }
  [[nodiscard]] Time run_time() const { return diagnosis.end - diagnosis.begin; }
  [[nodiscard]] Time loss() const { return diagnosis.parts.recorded() - diagnosis.parts.work; }
  [[nodiscard]] Time waiting() const { return diagnosis.parts.waits() + diagnosis.parts.idle; }
  [[nodiscard]] double share_of(Time time) const {
    const Time all = diagnosis.parts.recorded();
    return all > Time{} ? to_seconds(time) / to_seconds(all) : 0;
  }
  [[nodiscard]] double threads_per_rank() const { return static_cast<double>(threads) / static_cast<double>(ranks); }

  struct Count {
    std::uint64_t count = 0;
    Time time{};

    [[nodiscard]] Time mean() const { return count == 0 ? Time{} : time / static_cast<Time::rep>(count); }
  };
  // Of the profile's rows that `counts` accepts, on all ranks.
  template <class Predicate>
  [[nodiscard]] Count count_if(const Predicate& counts) const {
    Count sum;
    for (const Profile::Row& row : profile) {
      if (counts(row)) sum = {sum.count + row.count, sum.time + row.time};
    }
    return sum;
  }
  [[nodiscard]] Count constructs(std::string_view name) const {
    return count_if([&](const Profile::Row& row) { return row.source == Source::openmp && row.name == name; });
  }
};

}  // namespace hpctrace::analysis::findings
