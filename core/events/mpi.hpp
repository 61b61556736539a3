// The MPI events that are not the two ends of a call. The generator declares those.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::pmpi {

HPCTRACE_SOURCE("hpctrace_mpi", mpi_ids);

using hpctrace::I32, hpctrace::U64;

HPCTRACE_ENUM(Traffic, send = 0, receive = 1, partitioned_send = 2, partitioned_receive = 3, collective = 4,
              nonblocking_send = 5, nonblocking_receive = 6, start = 7, cancel = 8, comm_gathering = 9,
              window_gathering = 10, file_gathering = 11);
HPCTRACE_ENUM(Outcome, done = 0, cancelled = 1, failed = 2);

// Definitions. No filter or pause drops them.
HPCTRACE_EVENT(constants, 0, unfiltered, (I32, any_source), (I32, any_tag), (I32, proc_null), (I32, root));
HPCTRACE_EVENT(comm_members, 1, unfiltered, (Flag, remote), (I32, first), (I32, stride), (I32, count));
HPCTRACE_EVENT(comm_defined, 2, unfiltered, (Hex64, comm), (Hex64, parent), (Text, key));
HPCTRACE_EVENT(comm_named, 3, unfiltered, (Hex64, comm), (Text, comm_name));
HPCTRACE_EVENT(window_defined, 4, unfiltered, (Hex64, win), (Hex64, comm));
HPCTRACE_EVENT(file_defined, 5, unfiltered, (Hex64, fh), (Text, filename));
HPCTRACE_EVENT(request_defined, 6, unfiltered, (Hex64, request), (Traffic, kind), (Hex64, comm), (I32, peer),
               (I32, tag), (U64, sent_bytes), (U64, received_bytes), (Text, function));
HPCTRACE_EVENT(file_comm, 13, unfiltered, (Hex64, fh), (Hex64, comm));

// Inside MPI_Win_post and MPI_Win_start: one run of the group's members, as world ranks.
HPCTRACE_EVENT(epoch_members, 14, unfiltered, (I32, first), (I32, stride), (I32, count));

// Inside the call that starts or completes a request.
HPCTRACE_EVENT(request_started, 7, unfiltered, (Hex64, request));
HPCTRACE_EVENT(request_completed, 8, unfiltered, (Hex64, request), (Outcome, outcome), (I32, status_source),
               (I32, status_tag), (U64, received_bytes));

// These two are updated in place, so their counters come first.
HPCTRACE_EVENT(failed_polls, 9, unfiltered, (U64, count), (Duration, busy), (Duration, span), (Flag, varied),
               (Hex64, comm), (I32, source), (I32, tag), (Site, site), (Text, function), (List, requests));
HPCTRACE_EVENT(unrecorded, 10, unfiltered, (U64, count), (Traffic, kind), (Hex64, handle), (I32, peer), (I32, tag));

// Made while reading, around each run of failed_polls.
HPCTRACE_EVENT(polling_enter, 11, unfiltered);
HPCTRACE_EVENT(polling_exit, 12, unfiltered);

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

inline constexpr unsigned first_call_event = mpi_call_ids.first;
inline constexpr std::size_t max_functions = mpi_call_ids.size() / 2;
constexpr EventId enter_id(unsigned function) { return static_cast<EventId>(first_call_event + 2 * function); }

}  // namespace hpctrace::pmpi
