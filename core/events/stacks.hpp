// The definitions of call paths. They only serve decoding, and never reach a finished trace.
#pragma once

#include "core/events/declare.hpp"

namespace hpctrace::stacks {

HPCTRACE_SOURCE("hpctrace_stacks", stacks_ids);

HPCTRACE_EVENT(frame, 0, unfiltered, (U32, path), (U32, caller), (Hex64, address));

inline constexpr auto events = HPCTRACE_EVENTS_FROM(0);

}  // namespace hpctrace::stacks
