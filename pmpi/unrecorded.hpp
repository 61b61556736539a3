// Counts the traffic that a filter or a pause hides.
//
// Sends and receives are matched by their order on a channel, so a hidden one would shift every later match.
// One counter for each channel keeps the order known, at the cost of an increment.
#pragma once

#include "core/events/mpi.hpp"
#include "pmpi/arguments.hpp"
#include "pmpi/status.hpp"

namespace hpctrace::pmpi {

// False where a filter hides all of that traffic, so that there is nothing to match.
extern constinit bool counts_messages;
extern constinit bool counts_collectives;

void count_unrecorded(Traffic kind, Hex64 object, int peer, int tag) noexcept;

inline void count_send(MPI_Comm comm, int destination, int tag, bool has_request) noexcept {
  if (!counts_messages || (destination == MPI_PROC_NULL && !has_request)) return;
  count_unrecorded(has_request ? Traffic::nonblocking_send : Traffic::send, handle(comm), destination, tag);
}

inline void count_arrival(MPI_Comm comm, const Arrival& arrival) noexcept {
  if (counts_messages && arrival.source >= 0)
    count_unrecorded(Traffic::receive, handle(comm), arrival.source, arrival.tag);
}

inline void count_posted_receive(MPI_Comm comm, int source, int tag) noexcept {
  if (counts_messages) count_unrecorded(Traffic::nonblocking_receive, handle(comm), source, tag);
}

inline void count_starts(int count, const MPI_Request* requests) noexcept {
  for (int i = 0; (counts_messages || counts_collectives) && i < count; ++i) {
    count_unrecorded(Traffic::start, handle(requests[i]), 0, 0);
  }
}

inline void count_cancel() noexcept {
  if (counts_messages) count_unrecorded(Traffic::cancel, Hex64{}, 0, 0);
}

inline void count_collective(MPI_Comm comm) noexcept {
  if (counts_collectives) count_unrecorded(Traffic::collective, handle(comm), 0, 0);
}

}  // namespace hpctrace::pmpi
