// Which threads made up each parallel region. OTF2 names the team when its first member starts, before the trace
// has shown the others, so a first reading collects the teams and a second looks them up.
#pragma once

#include <deque>

#include "output/slices/cut.hpp"

namespace hpctrace::output::exports::otf2 {

class Teams final : public SliceSink {
 public:
  using Members = std::vector<ThreadId>;  // By their number in the team.

  static bool is_member_slice(const trace::Type& type) { return type.is(omp::implicit_task_enter, omp::team_enter); }

  void enter(const Event& event) override;
  void leave(const SliceEnd& end) override;
  void instant(const Event& /*event*/) override {}

  // Between the two readings.
  void rewind();
  // In the second reading, of a region that has been entered and not left.
  [[nodiscard]] std::uint32_t team_of(const Event& member);
  [[nodiscard]] const std::vector<const Members*>& all() const { return teams_; }

 private:
  struct Region {
    std::size_t ordinal = 0;
    std::size_t inside = 0;
    std::map<std::uint64_t, ThreadId> members;
  };
  struct Rank {
    std::map<std::uint64_t, Region> open;
    std::size_t regions = 0;
    std::deque<std::uint32_t> team_of_region;
  };

  std::uint32_t number_of(const Region& region);

  trace::ByRank<Rank> ranks_;
  std::map<Members, std::uint32_t> numbers_;
  std::vector<const Members*> teams_;
};

}  // namespace hpctrace::output::exports::otf2
