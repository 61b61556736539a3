// How many bytes a finished trace gives each number. Finishing chooses the fewest that hold all of a trace's values.
#pragma once

#include <map>
#include <vector>

#include "trace/model/catalog.hpp"

namespace hpctrace::ctf {

// As they stand, these hold any value but a path.
struct Widths {
  std::uint8_t number = 4;  // Of rank, thread and omp_thread.
  std::uint8_t depth = 2;
  std::uint8_t site = sizeof(trace::SiteId);
  std::uint8_t parallel = 8;
  std::uint8_t path = 0;  // 0 if the trace has none.
  // By a type's id, for each of its scalars. A type that is not here has the widths that it declares.
  std::map<std::uint32_t, std::vector<std::uint8_t>> scalars;

  static Widths widest(const trace::Catalog& catalog) {
    Widths widths;
    if (catalog.paths().size() > 1) widths.path = sizeof(trace::PathId);
    return widths;
  }

  // Those of the two fields that follow a type's own; 0 where it has none. A sample's `function` is its site again.
  [[nodiscard]] std::uint8_t function_of(const trace::Type& type) const {
    return path != 0 && type.source == Source::sampling && type.site != nullptr ? site : 0;
  }
  [[nodiscard]] std::uint8_t path_of(const trace::Type& type) const {
    const bool has_one = type.is_openmp() ? type.is(omp::parallel_enter, omp::teams_enter, omp::task_create) ||
                                                (type.has_path() && type.site == nullptr)
                                          : type.has_path() && !type.is_user_region();
    return has_one ? path : 0;
  }

  // 0 for a text or list.
  [[nodiscard]] std::uint8_t of(std::uint32_t id, const Field& field) const {
    if (field.kind == FieldKind::site) return site;
    const auto found = scalars.find(id);
    if (found == scalars.end() || !can_narrow(field) || field.slot >= found->second.size()) return field.width;
    return std::clamp<std::uint8_t>(found->second[field.slot], 1, field.width);
  }

  static bool can_narrow(const Field& field) {
    return field.kind == FieldKind::signed_ || field.kind == FieldKind::unsigned_ || field.kind == FieldKind::hex;
  }
};

constexpr std::uint64_t mask_of(std::size_t width) { return width == 0 ? 0 : ~std::uint64_t{0} >> (64 - 8 * width); }

// The sign's bit in a stored field; 0 if it has none.
inline std::uint64_t sign_bit(const Field& field, std::size_t width) {
  return field.is_signed() ? std::uint64_t{1} << (8 * width - 1) : 0;
}

}  // namespace hpctrace::ctf
