// What Kokkos tells its tool. Its regions, sections and marks are user regions.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::kokkos {

HPCTRACE_SOURCE("hpctrace_kokkos", kokkos_ids);

HPCTRACE_ENUM(Pattern, parallel_for = 0, parallel_reduce = 1, parallel_scan = 2);

// `region` is the number of the label, as user::region_name defines it. Filters apply to the labels.
HPCTRACE_EVENT(kernel_enter, 0, unfiltered, (U32, region), (Pattern, pattern), (Site, site));
HPCTRACE_EVENT(kernel_exit, 1, unfiltered, (U32, region));
HPCTRACE_EVENT(deep_copy_enter, 2, unfiltered, (U32, region), (U64, bytes), (Site, site));
HPCTRACE_EVENT(deep_copy_exit, 3, unfiltered, (U32, region));
// Of an execution space on the host, and of one on a device.
HPCTRACE_EVENT(fence_enter, 4, unfiltered, (U32, region), (Site, site));
HPCTRACE_EVENT(fence_exit, 5, unfiltered, (U32, region));
HPCTRACE_EVENT(device_fence_enter, 6, unfiltered, (U32, region), (Site, site));
HPCTRACE_EVENT(device_fence_exit, 7, unfiltered, (U32, region));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::kokkos
