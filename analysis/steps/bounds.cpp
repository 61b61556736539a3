// Calls show a loop's period, but not where its body begins. That lies somewhere in the pause between the last call of
// one step and the first of the next. The loop's two ends tell how a usual pause divides. The source lines of the
// samples tell to which step the rest of a long one belongs.
#include "analysis/steps/bounds.hpp"

#include "analysis/steps/median.hpp"

namespace hpctrace::analysis::steps {
namespace {

// Whether code stands above or below one call, in the innermost function that both pass through.
class SourceOrder {
 public:
  SourceOrder(const Catalog& catalog, const Callee& call) : catalog_(catalog), own_(sites_of(call.path, call.site)) {}

  // Positive if it is below, negative if above, and 0 if the trace does not tell.
  int of(PathId path, SiteId site) {
    std::optional<int>& known = known_[std::uint64_t{path} << 32 | site];
    if (!known) known = compare(sites_of(path, site));
    return *known;
  }

 private:
  [[nodiscard]] std::vector<SiteId> sites_of(PathId path, SiteId site) const {
    return path != no_path ? catalog_.paths().sites(path) : std::vector{site};
  }
  [[nodiscard]] int compare(const std::vector<SiteId>& sites) const {
    const auto [other, own] = std::ranges::mismatch(sites, own_);
    if (other == sites.end() || own == own_.end()) return 0;
    const SourceLine& there = catalog_.site(*other);
    const SourceLine& here = catalog_.site(*own);
    const bool is_known = there.function == here.function && there.file == here.file && there.line > 0 && here.line > 0;
    return is_known ? there.line - here.line : 0;
  }

  const Catalog& catalog_;
  std::vector<SiteId> own_;
  NumberMap<std::optional<int>> known_;
};

class Cutter {
 public:
  Cutter(const ThreadLog& log, const Marker& marker, std::size_t callee, const Catalog& catalog, bool has_ended)
      : log_(log),
        marker_(marker),
        marked_(callee),
        regular_(regular_callees()),
        closing_(closing_callee(has_ended)),
        order_(catalog, log.callees[closing_]) {}

  void cut(Interval run, Intervals& steps) {
    const Interval lead = pause_before_loop(run);
    // At first each step holds the pause that follows it.
    find_pauses(run, steps);
    std::vector<Time> pauses;
    for (std::size_t i = 0; i + 1 < steps.size(); i += steps.size() / 256 + 1) pauses.push_back(steps[i].length());
    usual_ = median(std::move(pauses));
    tail_ = std::min(usual_ - std::min(lead.length(), usual_), steps[steps.size() - 1].length());
    Time begin = lead.end - std::min(lead.length(), usual_ - tail_);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Interval pause = steps[i];
      const Time end = std::max(i + 1 < steps.size() ? divide(pause) : pause.begin + tail_, begin);
      steps.edit(i) = {std::exchange(begin, end), end};
    }
  }

 private:
  [[nodiscard]] const Callee& marked() const { return log_.callees[marked_]; }

  [[nodiscard]] std::vector<char> regular_callees() const {
    std::uint64_t steps = marked().count;
    std::optional<std::uint64_t> last;
    for (std::size_t place = marked().first; marker_.burst > 0 && place <= marked().last; ++place) {
      if (log_.calls[place].callee == marked_ && !marker_.begins_step(std::exchange(last, place), place)) --steps;
    }
    std::vector<char> regular;
    for (const Callee& callee : log_.callees)
      regular.push_back(is_regular(callee, steps, (marked().first + marked().last) / 2) ? 1 : 0);
    return regular;
  }

  // Of those that follow the marker in the first step and in the last, the one that ends latest.
  [[nodiscard]] std::size_t closing_callee(bool has_ended) const {
    const auto first_exit = [&](std::size_t id) { return log_.calls[log_.callees[id].first].exit(); };
    std::size_t closing = marked_;
    for (std::size_t id = marked_ + 1; id < regular_.size(); ++id) {
      if (regular_[id] == 0 || (has_ended && log_.callees[id].last < marked().last)) continue;
      if (first_exit(id) > first_exit(closing)) closing = id;
    }
    return closing;
  }

  [[nodiscard]] Interval pause_before_loop(Interval run) const {
    const std::uint64_t reach = 8 + 4 * (marked().last - marked().first) / marked().count * (marker_.burst + 1);
    std::uint64_t opening = marked().first;
    for (std::size_t id = 0; id < marked_; ++id) {
      const std::uint64_t first = log_.callees[id].first;
      if (regular_[id] != 0 && first + reach >= marked().first) opening = std::min(opening, first);
    }
    const Time enter = log_.calls[opening].enter;
    if (opening == 0) return {std::min(run.begin, enter), enter};
    const LoggedCall before = log_.calls[opening - 1];
    return {before.exit() <= enter ? before.exit() : before.enter, enter};
  }

  void find_pauses(Interval run, Intervals& pauses) {
    Interval pause{Time::min(), never};
    std::optional<std::uint64_t> last;
    const std::uint64_t end = std::max(marked().last, log_.callees[closing_].last);
    for (std::size_t place = marked().first; place < log_.calls.size(); ++place) {
      const LoggedCall call = log_.calls[place];
      const Callee& callee = log_.callees[call.callee];
      if (pause.end == never && call.enter >= pause.begin) {
        const bool is_occasional = regular_[call.callee] == 0 && callee.first < end && !is_past(callee, place, end);
        if (is_occasional && order_.of(callee.path, callee.site) > 0) {
          pause.begin = call.exit();
        } else {
          pause.end = call.enter;
        }
      }
      if (place > end && pause.end != never) break;
      if (call.callee == marked_) {
        const bool is_first = !last;
        if (marker_.begins_step(std::exchange(last, place), place) && !is_first)
          pauses.push_back({std::min(pause.begin, call.enter), std::min(pause.end, call.enter)});
      }
      if (call.callee == marked_ || call.callee == closing_) pause = {call.exit(), never};
    }
    pauses.push_back({pause.begin, std::max(pause.begin, std::min(pause.end, run.end))});
  }

  // A call after the loop's last regular one is still the loop's if it is made in several steps.
  static bool is_past(const Callee& callee, std::uint64_t place, std::uint64_t end) {
    return place > end && callee.count < 3;
  }

  Time divide(Interval pause) {
    const Time head = usual_ - tail_;
    if (2 * pause.length() <= 3 * usual_) {
      return tail_ > head ? std::max(pause.end - head, pause.begin) : std::min(pause.begin + tail_, pause.end);
    }
    // The sampled time below the closing call, less that above it.
    Time below{};
    for (std::size_t at = log_.samples_until(pause.begin); at < log_.samples.size(); ++at) {
      const LoggedSample sample = log_.samples[at];
      if (sample.time > pause.end) break;
      const int order = sample.path != no_path ? order_.of(sample.path, unknown_site) : 0;
      if (order != 0) below += (order > 0 ? 1 : -1) * (sample.cpu + sample.blocked + sample.run_queue);
    }
    const bool is_tail = below != Time{} ? below > tail_ - head : tail_ > head;
    return is_tail ? pause.end - head : pause.begin + tail_;
  }

  const ThreadLog& log_;
  Marker marker_;
  std::size_t marked_;
  std::vector<char> regular_;
  std::size_t closing_;
  SourceOrder order_;
  Time usual_{};  // A pause.
  Time tail_{};   // The part of it that ends a step.
};

}  // namespace

void find_bounds(const ThreadLog& log, const Marker& marker, const Catalog& catalog, Interval run, bool has_ended,
                 Intervals& steps) {
  const auto callee = std::ranges::find(log.callees, marker.key, &Callee::key);
  if (callee == log.callees.end()) return;
  const auto id = static_cast<std::size_t>(callee - log.callees.begin());
  if (!marker.is_region) return Cutter(log, marker, id, catalog, has_ended).cut(run, steps);
  Time left = Time::min();
  for (std::size_t place = callee->first; place <= callee->last; ++place) {
    const LoggedCall call = log.calls[place];
    if (call.callee != id || call.enter < left) continue;
    left = call.exit();
    steps.push_back({call.enter, left});
  }
}

}  // namespace hpctrace::analysis::steps
