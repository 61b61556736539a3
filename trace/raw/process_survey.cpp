#include "trace/raw/process_survey.hpp"

#include "trace/model/number_map.hpp"
#include "trace/symbols/site_resolver.hpp"

namespace hpctrace::raw {

Magnitudes survey_process(const ProcessDefinitions& process, std::size_t last_packets, trace::Catalog& catalog,
                          Symbolizer& symbolizer) {
  Magnitudes magnitudes;
  trace::NumberMap<const trace::Type*> used;  // By type and path.
  process.skim(last_packets, [&](const trace::Type& type, const std::uint64_t* scalars) {
    magnitudes.note(type, scalars);
    if (type.site == nullptr) return;
    if (const std::uint32_t path = stacks::path_in(scalars[type.site->slot]); path != 0)
      used[std::uint64_t{type.index} << 32 | path] = &type;
  });
  if (process.types.find(stacks::frame) == nullptr) return magnitudes;
  trace::SiteResolver resolver(catalog, symbolizer);
  process.for_each([&](const trace::Event& definition) { resolver.define(definition); });
  for (const auto& [key, type] : used) resolver.resolve(stacks::path_tag | static_cast<std::uint32_t>(key), *type);
  return magnitudes;
}

}  // namespace hpctrace::raw
