#include "analysis/waits/progress.hpp"

namespace hpctrace::analysis::waits {

std::optional<Time> return_to_mpi(const Timeline& peer, const Activities& activities, Time from, Time until) {
  constexpr std::size_t farthest = 64;
  std::optional<Time> entry;  // Of the earliest call so far, until one is found that ends an absence.
  Time outside{};
  Time inside{};
  std::size_t segment = peer.count_before(until + Time(1));
  Time end = until;
  for (std::size_t step = 0; step < farthest && segment > 0 && end > from; ++step) {
    const Segment passed = peer.segments[--segment];
    const Part part = activities[passed.activity].part;
    const Time begin = std::max(passed.begin, from);
    if (part == Part::unrecorded) break;
    if (part != Part::mpi) {
      if (entry) outside += end - begin;
    } else if (outside >= least_absence) {
      inside += end - begin;
    } else {
      entry = begin;
      outside = {};
    }
    end = begin;
  }
  return outside >= std::max(least_absence, inside) ? entry : std::nullopt;
}

}  // namespace hpctrace::analysis::waits
