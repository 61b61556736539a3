// lttng-ust includes this file several times, to make the provider from it. These are the names of 2.12, which later
// versions still have.
#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER hpctrace
#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "collector/lttng/provider/packet_provider.h"

#if !defined(HPCTRACE_PACKET_PROVIDER_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define HPCTRACE_PACKET_PROVIDER_H

#include <lttng/tracepoint.h>

// clang-format off
TRACEPOINT_EVENT(hpctrace, packet,
  TP_ARGS(int32_t, rank, uint32_t, thread, const uint8_t*, bytes, uint32_t, size),
  TP_FIELDS(
    ctf_integer(int32_t, rank, rank)
    ctf_integer(uint32_t, thread, thread)
    ctf_sequence(uint8_t, bytes, bytes, uint32_t, size)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
