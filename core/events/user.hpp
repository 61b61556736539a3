// The events of the user's own timers. They lie here because direct mode, too, must know a region's name.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::user {

HPCTRACE_SOURCE("hpctrace_user", user_ids);

// Region names are numbered from 1. The last number stands for all names that found no room.
inline constexpr std::uint32_t max_names = 65536;

// Filters apply to the names of regions and counters, not to these events.
HPCTRACE_EVENT(region_enter, 0, unfiltered, (U32, region), (Site, site));
HPCTRACE_EVENT(region_exit, 1, unfiltered, (U32, region));
HPCTRACE_EVENT(region_name, 2, unfiltered, (U32, region), (Text, text));
HPCTRACE_EVENT(counter, 3, unfiltered, (Text, counter), (double, value));
HPCTRACE_EVENT(metadata, 4, unfiltered, (Text, key), (Text, value));
HPCTRACE_EVENT(thread_name, 5, unfiltered, (Text, text));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::user
