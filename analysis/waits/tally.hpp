// Sums the selected time of each thread by what it did.
#pragma once

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

struct Tally {
  ActivityId activity = Activities::unrecorded;
  std::optional<WaitKind> wait{};
  std::uint64_t count = 0;
  Time time{};
  Span worst;  // It names the thread.
};

// One thread's.
class Tallies {
 public:
  // Counts the part of the piece that lies after `from`.
  void add(ThreadId thread, const Piece& piece, Time from) {
    const Time begin = std::max(piece.begin, from);
    if (begin >= piece.end) return;
    const WaitKind kind = piece.is_wait ? piece.kind : until_fork;
    Tally& sum = sums_[std::uint64_t{piece.activity} << 8 | static_cast<std::uint8_t>(kind)];
    if (sum.count++ == 0) {
      sum.activity = piece.activity;
      if (kind != until_fork) sum.wait = kind;
    }
    sum.time += piece.end - begin;
    if (piece.end - begin >= sum.worst.length()) sum.worst = {thread, begin, piece.end};
  }

  void append_to(std::vector<Tally>& all) const {
    for (const auto& [key, sum] : sums_) all.push_back(sum);
  }

 private:
  NumberMap<Tally> sums_;
};

// Adds it to the part where it belongs.
void add_to(TimeParts& parts, const Tally& tally, const Activities& activities);

}  // namespace hpctrace::analysis::waits
