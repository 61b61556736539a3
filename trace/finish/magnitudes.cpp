#include "trace/finish/magnitudes.hpp"

#include "core/format/correlation.hpp"

namespace hpctrace {
namespace {

// A signed number needs one more bit than its size.
std::uint64_t bits_needed(const Field& field, std::uint64_t value) {
  if (!field.is_signed()) return value & ctf::mask_of(field.width);
  const std::int64_t number = field.widen(value);
  return static_cast<std::uint64_t>(number < 0 ? ~number : number) << 1;
}

std::uint8_t width_for(std::uint64_t bits) {
  return static_cast<std::uint8_t>(std::bit_ceil((static_cast<unsigned>(std::bit_width(bits)) + 7) / 8));
}

}  // namespace

void Magnitudes::skim(const raw::ProcessDefinitions& process) {
  process.skim(0, [this](const trace::Type& type, const std::uint64_t* scalars) { note(type, scalars); });
}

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

ctf::Widths Magnitudes::widths(const trace::Catalog& catalog, std::uint64_t highest_number) const {
  // Finishing makes up the exits that are missing.
  Magnitudes all = *this;
  for (const trace::Type& enter : catalog.types()) {
    const trace::Type* exit = enter.shape == Shape::enter ? catalog.exit_of(enter) : nullptr;
    const bool names_subject = enter.is_openmp() || enter.rules.is_named;
    if (exit != nullptr) all.note(*exit, Scalars{names_subject ? of(enter)[0] : UINT32_MAX}.data());
  }

  ctf::Widths widths{.number = width_for(highest_number), .depth = 1, .site = 2, .parallel = 1, .scalars = {}};
  widths.site = std::max(widths.site, width_for(catalog.site_count()));
  if (catalog.paths().size() > 1) widths.path = width_for(catalog.paths().size() - 1);
  for (const trace::Type& type : catalog.types()) {
    // Skimming meets neither kind under its own type.
    if (type.is_core() || type.is_slice(gpu::operation_enter)) continue;
    Scalars bits = all.of(type);
    if (const Field* counted_later = correlation_field(type)) bits.at(counted_later->slot) = UINT64_MAX;
    if (const Field* region = type.rules.parallel)
      widths.parallel = std::max(widths.parallel, width_for(bits.at(region->slot)));
    std::ranges::transform(std::span(bits).first(type.scalar_count), std::back_inserter(widths.scalars[type.index]),
                           width_for);
  }
  return widths;
}

}  // namespace hpctrace
