#pragma once

#include "analysis/model/diagnosis.hpp"

namespace hpctrace::analysis::waits {

// Keeps the path's spans while they are few, and beside them the busiest thread in each slot of time.
class PathOutline {
 public:
  PathOutline(Time begin, Time end)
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

  void finish(CriticalPath& path) {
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

}  // namespace hpctrace::analysis::waits
