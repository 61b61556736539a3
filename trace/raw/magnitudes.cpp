#include "trace/raw/magnitudes.hpp"

#include <algorithm>
#include <functional>

namespace hpctrace::raw {
namespace {

// A signed number needs one more bit than its size.
std::uint64_t bits_needed(const Field& field, std::uint64_t value) {
  if (!field.is_signed()) return value & UINT64_MAX >> (64 - 8 * field.width);
  const std::int64_t number = field.widen(value);
  return static_cast<std::uint64_t>(number < 0 ? ~number : number) << 1;
}

}  // namespace

void Magnitudes::note(const trace::Type& type, const std::uint64_t* scalars) {
  if (type.index >= bits_.size()) bits_.resize(type.index + 1);
  for (const Field& field : type.fields) {
    if (!field.is_variable()) bits_[type.index][field.slot] |= bits_needed(field, scalars[field.slot]);
  }
}

void Magnitudes::include(const Magnitudes& other) {
  bits_.resize(std::max(bits_.size(), other.bits_.size()));
  for (std::size_t type = 0; type < other.bits_.size(); ++type)
    std::ranges::transform(bits_[type], other.bits_[type], bits_[type].begin(), std::bit_or{});
}

}  // namespace hpctrace::raw
