#include "analysis/replay/sample.hpp"

#include <algorithm>

#include "core/events/mpi_meanings.hpp"

namespace hpctrace::analysis::replay {
namespace {

using waits::Part;

// Few and long, as the ends of a window cut through the program's steps.
constexpr int window_count = 4;
constexpr std::uint64_t most_segments = 2 << 20;

bool is_meeting(const waits::Activities::Entry& entry) {
  const std::string& name = entry.activity.name;
  if (entry.part != Part::mpi) return entry.part == Part::openmp && name.ends_with("barrier");
  using enum mpi::Pattern;
  const mpi::Meaning& meaning = mpi::meaning_of(name);
  const bool needs_all =
      meaning.pattern == barrier || meaning.pattern == all_to_all || meaning.pattern == reduce_scatter;
  return meaning.ends_world || (meaning.timing == mpi::Timing::blocking && (needs_all || meaning.is_gathering()));
}

}  // namespace

std::vector<Effect> effects_of(std::span<const Fix> fixes, const waits::Activities& activities) {
  std::vector<Effect> effects(activities.size());
  for (waits::ActivityId id = 0; id < effects.size(); ++id) {
    const waits::Activities::Entry& entry = activities[id];
    for (std::size_t fix = 0; fix < fixes.size(); ++fix) {
      if (std::ranges::binary_search(fixes[fix].activities, entry.plain)) effects[id].fixes |= 1 << fix;
    }
    effects[id].is_work = entry.part == Part::work;
    effects[id].is_meeting = is_meeting(entry);
  }
  return effects;
}

Sample::Sample(const waits::Run& run, trace::Workers& workers, waits::Window whole, std::size_t least_segments)
    : run_(run), workers_(workers), windows_{whole} {
  std::uint64_t segments = segments_in_windows();
  const std::uint64_t wanted = std::max<std::uint64_t>(std::min(segments / 8, most_segments), least_segments);
  const Time stride = (whole.end - whole.begin) / window_count;
  // Events may crowd into the windows.
  for (Time length = stride; segments > wanted + wanted / 2 && length > Time(1); segments = segments_in_windows()) {
    const double part = static_cast<double>(wanted) / static_cast<double>(segments);
    length = std::max(std::chrono::round<Time>(length * part), Time(1));
    windows_.clear();
    for (int window = 0; window < window_count; ++window) {
      const Time begin = whole.begin + window * stride + (stride - length) / 2;
      windows_.push_back({begin, begin + length});
    }
  }

  dependencies_.resize(windows_.size());
  for (std::size_t index = 0; index < run.dependencies.size(); ++index) {
    const waits::Dependency one = run.dependencies[index];
    const auto [first, last] = std::minmax(one.enter, one.release.time);
    for (std::size_t window = 0; window < windows_.size(); ++window) {
      if (first >= windows_[window].begin && last <= windows_[window].end) dependencies_[window].push_back(one);
    }
  }
}

std::uint64_t Sample::segments_in_windows() const {
  std::uint64_t own = 0;
  for (const auto& [thread, timeline] : run_.timelines) {
    for (const auto [begin, end] : windows_) own += timeline.count_before(end) - timeline.count_before(begin);
  }
  return workers_.all_reduce(own, [](std::uint64_t& all, std::uint64_t more) { all += more; });
}

Scene Sample::take(std::size_t window, std::span<const Effect> effects) {
  std::vector<Track> own;
  for (const auto& [thread, timeline] : run_.timelines) own.push_back(track_of(timeline, windows_[window], effects));
  Scene scene{windows_[window], workers_.gather_rows(std::move(own)),
              workers_.gather_rows(std::move(dependencies_[window]))};
  std::ranges::sort(scene.tracks, {}, [](const Track& track) { return track.lifeline.thread; });
  return scene;
}

Track Sample::track_of(const waits::Timeline& timeline, waits::Window window, std::span<const Effect> effects) const {
  Track track{.lifeline = timeline.lifeline(), .pieces = {}};
  waits::Rewind piece(run_, timeline, window.end);
  track.is_programs_own = !timeline.is_worker && timeline.thread != timeline.first_of_rank;
  const Part last = run_.activities[piece->activity].part;
  track.must_finish = !track.is_programs_own && !timeline.is_helper && !piece.is_done() && last != Part::idle &&
                      last != Part::unrecorded;
  for (; piece->end > window.begin; piece.step()) {
    const Time begin = std::max(piece->begin, window.begin);
    const Part part = run_.activities[piece->activity].part;
    if (piece->is_wait || part == Part::idle || part == Part::device) {
      track.loss.waiting += piece->end - begin;
    } else if (part == Part::mpi || part == Part::openmp) {
      track.loss.in_calls += piece->end - begin;
    }
    if (piece->is_wait || effects[piece->activity].fixes != 0) track.pieces.emplace_back(*piece).begin = begin;
  }
  return track;
}

}  // namespace hpctrace::analysis::replay
