#include "tools/analysis/waits/critical_path.hpp"

namespace hpctrace::analysis::waits {
namespace {

// Keeps the path's spans while they are few, and beside them the busiest thread in each slot of time.
class Outline {
 public:
  Outline(Time begin, Time end)
      : begin_(begin), end_(end), slot_length_((end - begin) / std::int64_t{CriticalPath::most_segments} + Time(1)) {}

  // From the last span to the first.
  void add(const Span& span) {
    if (span.length() == Time{}) return;
    if (exact_.size() <= CriticalPath::most_segments) extend(exact_, span);
    for (Time end = span.end; end > span.begin;) {
      if (end <= slot_begin_) {
        close_slot();
        slot_begin_ = end - Time(1) - (end - Time(1) - begin_) % slot_length_;
      }
      const Time begin = std::max(span.begin, slot_begin_);
      in_slot_[span.thread] += end - begin;
      end = begin;
    }
  }

  void finish(Path& path) {
    close_slot();
    path.is_summary = exact_.size() > CriticalPath::most_segments;
    const std::vector<Span>& spans = path.is_summary ? slots_ : exact_;
    path.segments.assign(spans.rbegin(), spans.rend());
  }

 private:
  static void extend(std::vector<Span>& spans, const Span& span) {
    if (!spans.empty() && spans.back().thread == span.thread && spans.back().begin == span.end) {
      spans.back().begin = span.begin;
    } else {
      spans.push_back(span);
    }
  }

  void close_slot() {
    if (in_slot_.empty()) return;
    const auto busiest = std::ranges::max_element(in_slot_, {}, [](const auto& entry) { return entry.second; });
    extend(slots_, {busiest->first, slot_begin_, std::min(slot_begin_ + slot_length_, end_)});
    in_slot_.clear();
  }

  Time begin_;
  Time end_;
  Time slot_length_;
  Time slot_begin_ = trace::never;
  std::map<ThreadId, Time> in_slot_;
  std::vector<Span> exact_;
  std::vector<Span> slots_;
};

// The first thread of a rank, one that is at work when the run ends if there is any.
const Timeline& last_thread(const Run& run) {
  return *std::ranges::max_element(run.timelines, {}, [&](const Timeline& timeline) {
    const Rewind last(timeline, run.end);
    const Part part = last.is_done() ? Part::unrecorded : run.activities[last->activity].part;
    return std::tuple(timeline.id == timeline.first_of_rank, part != Part::unrecorded, last->end, part == Part::work);
  });
}

}  // namespace

Path critical_path(const Run& run, const Selection& selection) {
  Path path;
  if (run.timelines.empty()) return path;
  NumberMap<Tally> sums;
  Outline outline(selection.from, selection.to);
  const Timeline* timeline = &last_thread(run);
  std::size_t jumps = 0;  // Without getting further back. Only wrong clocks make threads wait in a circle.
  for (Time now = run.end; now > selection.from;) {
    const bool is_selected = selection.has_rank(timeline->thread.rank);
    Rewind piece(*timeline, now);
    const Time end = std::min(now, timeline->end);
    for (; piece->end > selection.from; piece.step()) {
      if (piece->length() == Time{}) continue;
      if (piece->is_stall() && jumps <= run.timelines.size()) break;
      jumps = 0;
      now = piece->begin;
      if (!is_selected) continue;
      Tally& sum = sums[std::uint64_t{timeline->id} << 32 | piece->activity];
      sum.timeline = timeline->id;
      sum.activity = piece->activity;
      sum.time += selection.overlap(piece->begin, piece->end);
    }
    if (is_selected && now < end) outline.add({timeline->thread, selection.clip(now), selection.clip(end)});
    // A thread that the program made itself goes back to its rank's first.
    const TimelineId next = piece->is_stall() ? piece->partner : timeline->first_of_rank;
    if (next == timeline->id || jumps++ > run.timelines.size()) break;
    if (!piece.is_done()) now = std::min(now, piece->end);
    timeline = &run.timelines[next];
  }
  for (const auto& [key, sum] : sums) {
    if (sum.time > Time{}) path.tallies.push_back(sum);
  }
  outline.finish(path);
  return path;
}

}  // namespace hpctrace::analysis::waits
