#include "output/html/labels.hpp"

#include "core/events/mpi_meanings.hpp"
#include "output/html/embedded_json.hpp"

namespace hpctrace::output::html {

Colour colour_of(const trace::Type& enter) {
  if (enter.is_core()) return Colour::unrecorded;
  if (enter.is_mpi()) return mpi::meaning_of(enter.stem).only_waits ? Colour::waiting : Colour::mpi;
  if (enter.is(omp::barrier_enter, omp::taskwait_enter, omp::taskgroup_wait_enter, omp::lock_wait_enter))
    return Colour::waiting;
  const bool is_runtime =
      enter.is(omp::parallel_enter, omp::teams_enter, omp::reduction_enter, omp::target_enter, omp::target_data_enter);
  return is_runtime ? Colour::openmp : Colour::work;
}

LabelId Labels::find(std::string_view name, trace::SiteId site, Colour colour) {
  constexpr std::string_view others = "(other names)";
  auto& ids = ids_[std::uint64_t{site} << 8 | static_cast<std::uint8_t>(colour)];
  if (const auto known = ids.find(name); known != ids.end()) [[likely]]
    return known->second;
  if (has_overflowed() && (name != others || site != trace::unknown_site))
    return find(others, trace::unknown_site, colour);
  const Label& added = labels_.emplace_back(
      Label{std::string(name), site == trace::unknown_site ? "" : catalog_.site(site).full(), colour});
  bytes_ += embedded(Json{added.name, added.site, added.colour}).size();
  return ids.emplace(name, labels_.size() - 1).first->second;
}

}  // namespace hpctrace::output::html
