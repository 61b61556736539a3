// Most MPIs move a message only while its ranks are inside MPI. So a call may wait for a peer that has long since
// posted its end:
//
//   waiter    | Isend | work | Waitall . . . . . . . . . . . . |
//   peer      | Irecv | work                      | Waitall    |
//                            ^ from               ^ its return to MPI
#pragma once

#include "analysis/waits/timeline.hpp"

namespace hpctrace::analysis::waits {

// A shorter time outside MPI is just the way from one call to the next.
inline constexpr Time least_absence = std::chrono::microseconds(10);

// The peer's last return to MPI in (from, until], if it was mostly outside before. Its timeline must reach beyond.
std::optional<Time> return_to_mpi(const Timeline& peer, const Activities& activities, Time from, Time until);

}  // namespace hpctrace::analysis::waits
