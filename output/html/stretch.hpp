// A stretch of the timeline, in a size that does not grow with the trace.
#pragma once

#include <map>

#include "output/html/items.hpp"
#include "output/html/longest.hpp"
#include "output/html/series.hpp"
#include "trace/model/number_map.hpp"

namespace hpctrace::output::html {

// One thread's part.
struct Track {
  std::vector<Series<Slice>> levels;
  Series<Bin> bins;
  Series<Sample> samples;

  // 0 if it has all its slices.
  [[nodiscard]] Time slice_grain() const;
};

// Of all slices with one label, kept or not.
struct Occurrences {
  Instance first;
  Instance longest;
  Time last_begin = Time::min();

  void add(const Occurrences& more);
};

class Stretch {
 public:
  // The first four are for each Series.
  struct Limits {
    std::size_t slices = 0;
    std::size_t bins = 0;
    std::size_t samples = 0;
    std::size_t points = 0;
    std::size_t messages = 0;
    std::size_t tracks = SIZE_MAX;
    std::size_t counters = SIZE_MAX;  // Of the program's own, and four times as many sampled ones.
    ThreadId first_thread{};
    ThreadId last_thread{.rank = INT32_MAX};
  };

  Stretch(Time from, Time to, const Limits& limits)
      : begin(from), end(to), messages(limits.messages), limits_(limits) {}

  // Each takes only what touches the stretch, and a thread's in time order.
  void add(const Instance& instance);
  void add(ThreadId thread, const Bin& bin);
  void add(ThreadId thread, const Sample& sample);
  void add(CounterId counter, const Point& point);
  void add(const Message& message);
  // All but its messages.
  void add(const Stretch& later);
  // The slices that reach into this stretch from one that begins after its end.
  void add_earlier_slices(const Stretch& later);

  [[nodiscard]] bool has_all() const;

  Time begin;
  Time end;
  std::map<ThreadId, Track> tracks;
  std::map<CounterId, Series<Point>> counters;
  trace::NumberMap<Occurrences> occurrences;  // By label.
  Longest<Message> messages;
  bool lacks_threads = false;
  bool lacks_counters = false;
  bool lacks_messages = false;  // Beyond those that `messages` has dropped.

 private:
  Track* track(ThreadId thread);
  void add_slice(Track& track, std::size_t level, const Slice& slice) const;

  Limits limits_;
  std::array<std::size_t, 2> counters_by_kind_{};
};

}  // namespace hpctrace::output::html
