#include "analysis/waits/tally.hpp"

namespace hpctrace::analysis::waits {

void add_to(TimeParts& parts, const Tally& tally, const Activities& activities) {
  switch (activities[tally.activity].part) {
    case Part::work: parts.work += tally.time; return;
    case Part::mpi: (tally.wait ? parts.mpi_wait : parts.mpi) += tally.time; return;
    case Part::openmp: (tally.wait ? parts.openmp_wait : parts.openmp) += tally.time; return;
    case Part::device: parts.device_wait += tally.time; return;
    case Part::idle: parts.idle += tally.time; return;
    case Part::unrecorded: parts.unrecorded += tally.time;
  }
}

}  // namespace hpctrace::analysis::waits
