// A process's totals travel as packets of a stream of their own. So checkpoints, the rescue of a killed job's shared
// memory and the relay carry them as they carry events.
#pragma once

#include <optional>

#include "collector/summary/stream_reader.hpp"

namespace hpctrace::summary {

inline constexpr std::uint32_t totals_stream = definitions_thread - 1;

// Of several savings, the latest counts.
std::string as_packets(std::string_view saved, std::uint64_t process, std::int32_t rank, ClockSample now);

// The latest whole saving among intact packets of that stream, which may come in any order.
std::optional<std::string> latest_saving(std::span<const std::string_view> packets);

}  // namespace hpctrace::summary
