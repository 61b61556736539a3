// The event ids of every source. A trace carries its own table of ids, so these ranges may move.
#pragma once

#include <cstdint>

namespace hpctrace {

using EventId = std::uint16_t;

struct IdRange {
  EventId first;
  EventId limit;

  [[nodiscard]] constexpr unsigned size() const { return limit - first; }
  [[nodiscard]] constexpr IdRange next(unsigned count) const { return {limit, static_cast<EventId>(limit + count)}; }
};

inline constexpr IdRange core_ids{0, 56};
inline constexpr IdRange user_ids = core_ids.next(8);
inline constexpr IdRange omp_ids = user_ids.next(128);
inline constexpr IdRange kokkos_ids = omp_ids.next(16);
inline constexpr IdRange gpu_ids = kokkos_ids.next(16);
inline constexpr IdRange sampling_ids = gpu_ids.next(16);
inline constexpr IdRange stacks_ids = sampling_ids.next(16);
inline constexpr IdRange mpi_ids = stacks_ids.next(32);
inline constexpr IdRange mpi_call_ids = mpi_ids.next(2016);      // Two for each function of mpi.h.
inline constexpr IdRange wrapped_ids = mpi_call_ids.next(1792);  // Two for each wrapped function, on its first call.

inline constexpr EventId event_id_limit = wrapped_ids.limit;

}  // namespace hpctrace
