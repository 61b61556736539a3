// What a timeline is drawn from. `absorb` is for Series.
#pragma once

#include <algorithm>
#include <array>

#include "output/html/labels.hpp"
#include "trace/model/by_thread.hpp"

namespace hpctrace::trace {
struct Operation;
}

namespace hpctrace::output::html {

using trace::PathId;
using trace::ThreadId;
using trace::Time;

inline bool share_grain(Time one, Time other, Time grain) { return (one.count() ^ other.count()) < grain.count(); }

// Of those that begin within one grain, the longest stays. So does every slice that is longer than the grain.
struct Slice {
  Time begin{};
  Time end{};
  LabelId label = 0;
  PathId path = trace::no_path;

  [[nodiscard]] Time length() const { return end - begin; }
  bool absorb(const Slice& next, Time grain) {
    if (!share_grain(begin, next.begin, grain)) return false;
    if (next.length() > length()) *this = next;
    return true;
  }
};

// Time with one innermost slice, or a run of such pieces that is no longer than the grain.
struct Bin {
  Time begin{};
  Time end{};
  std::array<float, colour_count> time{};  // In nanoseconds. The rest is idle.
  float longest = 0;                       // Of its pieces.
  LabelId label = 0;                       // Of that piece.

  bool absorb(const Bin& next, Time grain) {
    if (next.end - begin > grain) return false;
    end = next.end;
    for (std::size_t colour = 0; colour < colour_count; ++colour) time[colour] += next.time[colour];
    if (next.longest > longest) std::tie(longest, label) = std::tie(next.longest, next.label);
    return true;
  }
};

struct Sample {
  Time time{};
  Time weight{};
  PathId path = trace::no_path;
  bool is_blocked = false;

  [[nodiscard]] bool absorb(const Sample& next, Time grain) const { return share_grain(time, next.time, grain); }
};

// A counter's value from `time` on.
struct Point {
  Time time{};
  double low = 0;
  double high = 0;
  double last = 0;

  bool absorb(const Point& next, Time grain) {
    if (!share_grain(time, next.time, grain)) return false;
    *this = {time, std::min(low, next.low), std::max(high, next.high), next.last};
    return true;
  }
};

struct CounterId {
  int rank = 0;
  LabelId name = 0;
  bool is_sampled = false;  // Not the program's own.

  auto operator<=>(const CounterId&) const = default;
};

// Each of its times lies inside one of the up to four calls that it takes.
struct Message {
  ThreadId from;
  ThreadId to;
  Time sent{};
  Time received{};
  Time completed{};  // On the sender.
  Time posted{};     // On the receiver.
  std::uint64_t bytes = 0;
  int tag = 0;

  // Empty if an end was not recorded.
  static std::optional<Message> of(const trace::Operation& send, const trace::Operation& receive);

  [[nodiscard]] Time length() const { return received - sent; }
  [[nodiscard]] Time first() const { return std::min({sent, received, completed, posted}); }
  [[nodiscard]] Time last() const { return std::max({sent, received, completed, posted}); }
};

// A slice, and where it is.
struct Instance {
  ThreadId thread;
  std::uint32_t level = 0;  // From 0.
  Slice slice;

  // The order in which a search goes through one rank.
  [[nodiscard]] auto place() const { return std::tuple(slice.begin, thread.thread, level); }
};

}  // namespace hpctrace::output::html
