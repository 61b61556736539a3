#pragma once

#include <atomic>
#include <cstdint>

namespace hpctrace {

// Serves `lttng add-context -u -t '$app.MPI:rank'`, for any lttng-ust event of this process.
void provide_rank_context(const std::atomic<std::int32_t>& rank);

}  // namespace hpctrace
