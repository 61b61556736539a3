// The windows of a run that are replayed, and what a replay needs of each.
#pragma once

#include <span>

#include "analysis/replay/fix.hpp"
#include "analysis/waits/delay_graph.hpp"

namespace hpctrace::analysis::replay {

// Bit n stands for fix n.
using FixSet = std::uint16_t;
static_assert(most_fixes <= 16);

// What each activity means to a replay, by its number.
struct Effect {
  FixSet fixes = 0;
  bool is_work = false;
  bool is_meeting = false;  // No member leaves before all have come.
};
std::vector<Effect> effects_of(std::span<const Fix> fixes, const waits::Activities& activities);

// One thread's part of a window.
struct Track {
  waits::Lifeline lifeline;
  std::vector<waits::Piece> pieces;  // Its waits, and what any fix changes. The latest first.
  Loss loss{};
  bool is_programs_own = false;  // Neither a rank's first thread, nor an OpenMP worker.
  bool must_finish = false;      // The window is not over before this thread has reached its end.

  static auto members(auto& self) {
    return std::tie(self.lifeline, self.pieces, self.loss, self.is_programs_own, self.must_finish);
  }
};

struct Scene {
  waits::Window window;
  std::vector<Track> tracks;  // In the order of their threads.
  std::vector<waits::Dependency> dependencies;
};

// All workers make each call together.
class Sample {
 public:
  // All of `whole` if it has at most `least_segments`. Or else an eighth, within limits, spread evenly.
  Sample(const waits::Run& run, trace::Workers& workers, waits::Window whole, std::size_t least_segments);

  [[nodiscard]] std::size_t size() const { return windows_.size(); }
  // For the root. Each can be taken once.
  Scene take(std::size_t window, std::span<const Effect> effects);

 private:
  [[nodiscard]] std::uint64_t segments_in_windows() const;
  [[nodiscard]] Track track_of(const waits::Timeline& timeline, waits::Window window,
                               std::span<const Effect> effects) const;

  const waits::Run& run_;
  trace::Workers& workers_;
  std::vector<waits::Window> windows_;
  std::vector<std::vector<waits::Dependency>> dependencies_;  // By window.
};

}  // namespace hpctrace::analysis::replay
