#include "output/html/labels.hpp"

#include "output/html/embedded_json.hpp"

namespace hpctrace::output::html {

Colour colour_of(const trace::Type& enter) {
  const std::string& stem = enter.stem;
  if (enter.is_core()) return Colour::unrecorded;
  if (enter.is_mpi()) {
    const bool waits =
        stem.starts_with("MPI_Wait") || stem == "MPI_Barrier" || stem == "MPI_Probe" || stem == "MPI_Mprobe";
    return waits ? Colour::waiting : Colour::mpi;
  }
  if (!enter.is_openmp()) return Colour::work;
  if (stem == "barrier" || stem.ends_with("wait")) return Colour::waiting;
  const bool is_runtime = stem == "parallel" || stem == "teams" || stem == "reduction" || stem.starts_with("target");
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
