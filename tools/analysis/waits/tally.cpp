#include "tools/analysis/waits/tally.hpp"

namespace hpctrace::analysis::waits {

std::vector<Tally> tally(const Run& run, const Selection& selection) {
  std::vector<Tally> all;
  for (const Timeline& timeline : run.timelines) {
    if (!selection.has_rank(timeline.thread.rank)) continue;
    NumberMap<Tally> sums;
    for (Rewind piece(timeline, selection.to); piece->end > selection.from; piece.step()) {
      const Time begin = std::max(piece->begin, selection.from);
      if (begin == piece->end) continue;
      const WaitKind kind = piece->is_stall() ? piece->kind : until_fork;
      Tally& sum = sums[std::uint64_t{piece->activity} << 8 | static_cast<std::uint8_t>(kind)];
      if (sum.count++ == 0) {
        sum.timeline = timeline.id;
        sum.activity = piece->activity;
        if (kind != until_fork) sum.wait = kind;
      }
      sum.time += piece->end - begin;
      if (piece->end - begin >= sum.worst.length()) sum.worst = {timeline.thread, begin, piece->end};
    }
    for (const auto& [key, sum] : sums) all.push_back(sum);
  }
  return all;
}

void add_to(TimeParts& parts, const Tally& tally, const Activities& activities) {
  switch (activities[tally.activity].part) {
    case Part::work: parts.work += tally.time; return;
    case Part::mpi: (tally.wait ? parts.mpi_wait : parts.mpi) += tally.time; return;
    case Part::openmp: (tally.wait ? parts.openmp_wait : parts.openmp) += tally.time; return;
    case Part::idle: parts.idle += tally.time; return;
    case Part::unrecorded: parts.unrecorded += tally.time;
  }
}

}  // namespace hpctrace::analysis::waits
