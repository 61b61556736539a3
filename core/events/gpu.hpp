// The work of devices, and the host's calls that start it or wait for it.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::gpu {

HPCTRACE_SOURCE("hpctrace_gpu", gpu_ids);

HPCTRACE_ENUM(Operation, kernel = 0, copy = 1, fill = 2);

// `region` is the number of a name, as user::region_name defines it. Filters apply to the names.
// An operation has the `correlation` of the call that launched it. A blocking copy is a `sync` that does.
HPCTRACE_EVENT(launch_enter, 0, unfiltered, (U32, region), (U32, correlation), (Site, site));
HPCTRACE_EVENT(launch_exit, 1, unfiltered, (U32, region));
HPCTRACE_EVENT(sync_enter, 2, unfiltered, (U32, region), (U32, correlation), (Site, site));
HPCTRACE_EVENT(sync_exit, 3, unfiltered, (U32, region));

// Made while reading, on the location of a device's stream. The site is that of the launch.
HPCTRACE_EVENT(operation_enter, 4, unfiltered, (U32, region), (Operation, kind), (U32, correlation), (U32, device),
               (U32, stream), (U64, bytes), (Site, site));
HPCTRACE_EVENT(operation_exit, 5, unfiltered, (U32, region));

// These two lie in the process's device log, and never reach a finished trace. Activities come late and in any order.
// Their times are nanoseconds on the device's clock; `launched` is 0 if it is not known.
HPCTRACE_EVENT(activity, 6, unfiltered, (U32, region), (Operation, kind), (U32, correlation), (U32, device),
               (U32, stream), (U64, bytes), (Site, site), (U64, launched), (U64, begin), (U64, end));
// What that clock reads now.
HPCTRACE_EVENT(clock, 7, unfiltered, (U64, time));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

// What a function of CUDA, HIP, HSA, OpenCL or Level Zero does.
enum class Call : std::uint8_t { other, launch, sync };
Call meaning_of(std::string_view function);

}  // namespace hpctrace::gpu
