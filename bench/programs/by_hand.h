/* Two ordinary tracepoints with the fields of hpctrace_mpi:MPI_Send_enter and _exit. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER by_hand
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "bench/programs/by_hand.h"

#if !defined(BY_HAND_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BY_HAND_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(by_hand, MPI_Send_enter,
  LTTNG_UST_TP_ARGS(const void*, buf, int, count, int, datatype, int, dest, int, tag, int, comm, const void*, site),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_integer(int32_t, rank, 0)
    lttng_ust_field_integer(uint32_t, thread, 0)
    lttng_ust_field_integer(uint32_t, depth, 1)
    lttng_ust_field_string(name, "MPI_Send")
    lttng_ust_field_integer_hex(uint64_t, buf, (uintptr_t)buf)
    lttng_ust_field_integer(int32_t, count, count)
    lttng_ust_field_integer_hex(uint32_t, datatype, datatype)
    lttng_ust_field_integer(int32_t, dest, dest)
    lttng_ust_field_integer(int32_t, tag, tag)
    lttng_ust_field_integer_hex(uint32_t, comm, comm)
    lttng_ust_field_integer_hex(uint64_t, site, (uintptr_t)site)
    lttng_ust_field_integer(uint32_t, omp_thread, 0)
    lttng_ust_field_integer(uint64_t, parallel, 0)))

LTTNG_UST_TRACEPOINT_EVENT(by_hand, MPI_Send_exit,
  LTTNG_UST_TP_ARGS(int, return_value),
  LTTNG_UST_TP_FIELDS(
    lttng_ust_field_integer(int32_t, rank, 0)
    lttng_ust_field_integer(uint32_t, thread, 0)
    lttng_ust_field_integer(uint32_t, depth, 1)
    lttng_ust_field_integer(int32_t, return_value, return_value)
    lttng_ust_field_integer(uint64_t, sent_bytes, 0)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
