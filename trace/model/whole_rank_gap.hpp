#pragma once

#include <string_view>

namespace hpctrace::trace {

// The label of a lost_enter that stands for events of any of its rank's threads.
inline constexpr std::string_view whole_rank_gap = "lost";

}  // namespace hpctrace::trace
