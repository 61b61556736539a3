// The events of the user's own timers. They lie here because direct mode, too, must know a region's name.
#pragma once

#include "core/events/event.hpp"

namespace hpctrace::user {

inline constexpr std::string_view provider = "hpctrace_user";

// Region names are numbered from 1. The last number stands for all names that found no room.
inline constexpr std::uint32_t max_names = 65536;

// Filters apply to the names of regions and counters, not to these events.
inline constexpr EventId first_event = first_omp_event - 8;
inline constexpr Event<std::uint32_t, Site> region_enter{first_event, "region_enter", unfiltered, "region site"};
inline constexpr Event<std::uint32_t> region_exit{first_event + 1, "region_exit", unfiltered, "region"};
inline constexpr Event<std::uint32_t, Text> region_name{first_event + 2, "region_name", unfiltered, "region text"};
inline constexpr Event<Text, double> counter{first_event + 3, "counter", unfiltered, "counter value"};
inline constexpr Event<Text, Text> metadata{first_event + 4, "metadata", unfiltered, "key value"};
inline constexpr Event<Text> thread_name{first_event + 5, "thread_name", unfiltered, "text"};

inline constexpr auto events =
    std::to_array<Declaration>({region_enter, region_exit, region_name, counter, metadata, thread_name});

// Wrapped functions get their ids on their first call, from here to the limit. That leaves MPI a thousand functions.
inline constexpr EventId first_wrapped_event = 2304;

}  // namespace hpctrace::user
