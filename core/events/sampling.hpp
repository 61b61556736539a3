// What the sampler finds. Each event stands for the time since the last of its kind on that thread or rank.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::sampling {

HPCTRACE_SOURCE("hpctrace_sampling", sampling_ids);

HPCTRACE_ENUM(Blocking, other = 0, file_io = 1, sleep = 2, lock = 3);

// The thread ran here. The weight of the sample is its `cpu_time`; `run_queue` is the time it waited for a core.
HPCTRACE_EVENT(sample, 0, "samples", (Site, site), (Duration, cpu_time), (Duration, run_queue), (I32, cpu));
// The thread slept or was blocked here, until now. Without a site, it was in no known call, and at some time since its
// last sample.
HPCTRACE_EVENT(blocked, 1, "samples", (Site, site), (Duration, duration), (Blocking, kind));
// Of the whole rank. The bytes count from its start.
HPCTRACE_EVENT(usage, 2, "samples", (U64, resident_bytes), (U64, read_bytes), (U64, written_bytes));
// The CPUs that the thread may use, such as "0-3,8".
HPCTRACE_EVENT(affinity, 3, "samples", (Text, cpus));
// By how much a perf counter of this thread has risen.
HPCTRACE_EVENT(counter, 4, "samples", (U64, increase), (Text, counter));
// Only as a thread's last event: it entered this call, and had not returned when the trace ended.
HPCTRACE_EVENT(blocking, 5, "samples", (Site, site), (Blocking, kind));
// Samples that could not be taken. Their time is in the weight of the next.
HPCTRACE_EVENT(missed, 6, "samples", (U32, samples));
// A definition, which only serves decoding: the thread of an unnumbered stream has since got this number.
HPCTRACE_EVENT(numbered, 7, unfiltered, (U32, stream), (U32, thread));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::sampling
