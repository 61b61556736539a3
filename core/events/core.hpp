// The events of the core itself.
#pragma once

#include "core/events/event.hpp"

namespace hpctrace {

enum class Runtime : std::uint8_t { mpi, openmp };
template <>
inline constexpr const char* field_code<Runtime> = "e8:mpi=0,openmp=1";

}  // namespace hpctrace

namespace hpctrace::core {

inline constexpr std::string_view provider = "hpctrace_core";

// These two only serve decoding, and never reach a finished trace.
inline constexpr Event<std::uint64_t> time_jump{0, "time_jump", unfiltered, "ticks"};
inline constexpr Event<Text> schema{1, "schema", unfiltered, "text"};

inline constexpr Event<std::int32_t, std::int32_t, std::uint64_t, std::int64_t, std::int64_t, Text, Text> process_start{
    2, "process_start", unfiltered, "pid launched_ranks ticks monotonic_time wall_time host program"};
inline constexpr Event<> process_end{3, "process_end", unfiltered, ""};
inline constexpr Event<std::int32_t, std::int32_t> world{4, "world", unfiltered, "world_rank world_size"};
inline constexpr Event<Hex64, Hex64, Hex64, Text, Text> module{5, "module", unfiltered, "bias begin end path build_id"};
inline constexpr Event<std::int32_t, std::int32_t> thread_start{6, "thread_start", unfiltered, "tid cpu"};
inline constexpr Event<Duration> buffer_wait{7, "buffer_wait", unfiltered, "duration"};
inline constexpr Event<> recording_paused{8, "recording_paused", unfiltered, ""};
inline constexpr Event<> recording_resumed{9, "recording_resumed", unfiltered, ""};
inline constexpr Event<Text> note{10, "note", unfiltered, "text"};

inline constexpr Event<std::uint8_t, Text, Text> filter{11, "filter", unfiltered, "rank_left_out include exclude"};
inline constexpr Event<> thread_stop{15, "thread_stop", unfiltered, ""};
// After thread_start: the thread that started this one, or -1 if that recorded nothing, and how long ago.
inline constexpr Event<std::int32_t, Duration> thread_origin{16, "thread_origin", unfiltered, "parent age"};
// What was run, and on what. The key is one of those below, or the name of an OpenMP variable.
inline constexpr Event<Text, Text> property{17, "property", unfiltered, "key value"};
inline constexpr std::string_view command_key = "command";
inline constexpr std::string_view mpi_library_key = "mpi_library";
inline constexpr std::string_view openmp_runtime_key = "openmp_runtime";
// Some of this process's calls into a runtime pass us by.
inline constexpr Event<Runtime, Text> unseen{18, "unseen", unfiltered, "runtime reason"};

// Made while reading, from the packets' own numbering.
inline constexpr Event<std::uint64_t> lost_enter{12, "lost_enter", unfiltered, "events"};
inline constexpr Event<> lost_exit{13, "lost_exit", unfiltered, ""};
inline constexpr Event<std::uint64_t> overwritten{14, "overwritten", unfiltered, "events"};

inline constexpr auto events = std::to_array<Declaration>(
    {process_start, process_end, world, module, thread_start, buffer_wait, recording_paused, recording_resumed, note,
     filter, thread_stop, lost_enter, lost_exit, overwritten, thread_origin, property, unseen});

}  // namespace hpctrace::core
