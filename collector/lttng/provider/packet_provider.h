// lttng-ust includes this file several times, to make the provider from it.
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER hpctrace
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "collector/lttng/provider/packet_provider.h"

#if !defined(HPCTRACE_PACKET_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define HPCTRACE_PACKET_PROVIDER_H

#include <lttng/tracepoint.h>

// clang-format off
LTTNG_UST_TRACEPOINT_EVENT(hpctrace, packet,
  LTTNG_UST_TP_ARGS(int32_t, rank, uint32_t, thread, const uint8_t*, bytes, uint32_t, size),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_integer(int32_t, rank, rank)
    lttng_ust_field_integer(uint32_t, thread, thread)
    lttng_ust_field_sequence(uint8_t, bytes, bytes, uint32_t, size)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
