// The events of the core itself.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace {

HPCTRACE_ENUM(Runtime, mpi = 0, openmp = 1);

}  // namespace hpctrace

namespace hpctrace::core {

HPCTRACE_SOURCE("hpctrace_core", core_ids);

// These two only serve decoding, and never reach a finished trace.
HPCTRACE_EVENT(time_jump, 0, unfiltered, (U64, ticks));
HPCTRACE_EVENT(schema, 1, unfiltered, (Text, text));

HPCTRACE_EVENT(process_start, 2, unfiltered, (I32, pid), (I32, launched_ranks), (U64, ticks), (I64, monotonic_time),
               (I64, wall_time), (Text, host), (Text, program));
HPCTRACE_EVENT(process_end, 3, unfiltered);
HPCTRACE_EVENT(world, 4, unfiltered, (I32, world_rank), (I32, world_size));
HPCTRACE_EVENT(module, 5, unfiltered, (Hex64, bias), (Hex64, begin), (Hex64, end), (Text, path), (Text, build_id));
HPCTRACE_EVENT(thread_start, 6, unfiltered, (I32, tid), (I32, cpu));
HPCTRACE_EVENT(buffer_wait, 7, unfiltered, (Duration, duration));
HPCTRACE_EVENT(recording_paused, 8, unfiltered);
HPCTRACE_EVENT(recording_resumed, 9, unfiltered);
HPCTRACE_EVENT(note, 10, unfiltered, (Text, text));

HPCTRACE_EVENT(filter, 11, unfiltered, (Flag, rank_left_out), (Text, include), (Text, exclude));
HPCTRACE_EVENT(thread_stop, 15, unfiltered);
// After thread_start: the thread that started this one, or -1 if that recorded nothing, and how long ago.
HPCTRACE_EVENT(thread_origin, 16, unfiltered, (I32, parent), (Duration, age));
// What was run, and on what. The key is one of those below, or the name of an OpenMP variable.
HPCTRACE_EVENT(property, 17, unfiltered, (Text, key), (Text, value));
inline constexpr std::string_view command_key = "command";
inline constexpr std::string_view mpi_library_key = "mpi_library";
inline constexpr std::string_view openmp_runtime_key = "openmp_runtime";
// Some of this process's calls into a runtime pass us by.
HPCTRACE_EVENT(unseen, 18, unfiltered, (Runtime, runtime), (Text, reason));
// MPI_Finalize has returned, recorded or not.
HPCTRACE_EVENT(finalized, 19, unfiltered);

// Made while reading, from the packets' own numbering.
HPCTRACE_EVENT(lost_enter, 12, unfiltered, (U64, events));
HPCTRACE_EVENT(lost_exit, 13, unfiltered);
HPCTRACE_EVENT(overwritten, 14, unfiltered, (U64, events));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(2);
inline constexpr auto all_events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::core
