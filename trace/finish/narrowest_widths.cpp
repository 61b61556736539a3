#include "trace/finish/narrowest_widths.hpp"

#include "core/format/correlation.hpp"

namespace hpctrace {
namespace {

std::uint8_t width_for(std::uint64_t bits) {
  return static_cast<std::uint8_t>(std::bit_ceil((static_cast<unsigned>(std::bit_width(bits)) + 7) / 8));
}

}  // namespace

ctf::Widths narrowest_widths(const raw::Magnitudes& found, const trace::Catalog& catalog,
                             std::uint64_t highest_number) {
  // Finishing makes up the exits that are missing.
  raw::Magnitudes all = found;
  for (const trace::Type& enter : catalog.types()) {
    const trace::Type* exit = enter.shape == Shape::enter ? catalog.exit_of(enter) : nullptr;
    const bool names_subject = enter.is_openmp() || enter.rules.is_named;
    if (exit != nullptr) all.note(*exit, Scalars{names_subject ? found.of(enter)[0] : UINT32_MAX}.data());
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
