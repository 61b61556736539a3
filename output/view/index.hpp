// The index that lets a trace of any size be drawn at any scale.
//
//   tier 2   |                   tile                    |
//   tier 1   |        tile          |        tile        |     each sums up four of those below
//   tier 0   |  |   |       |       |  |  |    |         |     each covers so many events
//
// Each rank has such a tree. A tile holds each thread's strip and longest slices in about a hundred steps. A picture
// takes the highest tiles that are fine enough for it, and below tier 0 it reads the trace's own events.
#pragma once

#include "output/html/timeline.hpp"
#include "output/view/links.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output::view {

struct TileTree {
  static constexpr std::size_t fan_out = 4;

  // Calls `look(tile, is_leaf)` in time order, and goes on into the parts of those for which it returns true.
  void walk(const std::function<bool(const Tile&, bool)>& look) const { walk(look, tiers.size() - 1, 0); }
  [[nodiscard]] const Tile& root() const { return tiers.back().front(); }
  // Those of tier 0 that touch this time.
  [[nodiscard]] std::span<const Tile> leaves(Time from, Time to) const;

  static auto members(auto& self) { return std::tie(self.tiers); }

  std::vector<std::vector<Tile>> tiers;

 private:
  void walk(const std::function<bool(const Tile&, bool)>& look, std::size_t tier, std::size_t number) const;
};

struct Index {
  // Builds it, unless it is there. The trace must be able to seek.
  Index(trace::Trace& opened, const IndexPlace& place);

  // Draws the trace's own events in a run of one rank's leaves. It lacks the slices that end later.
  void draw_events(std::span<const Tile> leaves, Stretch& stretch) const;

  static auto members(auto& self) { return std::tie(self.integrity, self.outline, self.trees, self.messages); }

  const trace::Trace& trace;
  std::unique_ptr<BlockFile> file;
  trace::Integrity integrity;
  Outline outline;
  std::map<int, TileTree> trees;
  std::vector<LinkBlock> messages;
  mutable Labels labels{trace.catalog()};
};

// Reads the whole trace, on all cores.
void build_index(trace::Trace& trace, Index& index);

}  // namespace hpctrace::output::view
