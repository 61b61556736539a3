// Groups the kinds of events whose gaps in time are alike.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hpctrace::packed {

// From each event's kind and time symbol, gives each kind's class. Classes are numbered from 0, without holes.
std::vector<std::uint8_t> find_time_classes(std::span<const std::uint32_t> kinds, std::span<const std::uint8_t> symbols,
                                            std::size_t kind_count);

}  // namespace hpctrace::packed
