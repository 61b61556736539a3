#include "trace/raw/path_survey.hpp"

#include "trace/model/number_map.hpp"
#include "trace/symbols/site_resolver.hpp"

namespace hpctrace::raw {

void add_paths(const ProcessDefinitions& process, std::size_t last_packets, trace::Catalog& catalog,
               Symbolizer& symbolizer) {
  if (process.types.find(stacks::frame) == nullptr) return;
  trace::NumberMap<const trace::Type*> used;  // By type and path.
  process.skim(last_packets, [&](const trace::Type& type, const std::uint64_t* scalars) {
    if (type.site == nullptr) return;
    if (const std::uint32_t path = stacks::path_in(scalars[type.site->slot]); path != 0)
      used[std::uint64_t{type.index} << 32 | path] = &type;
  });
  trace::SiteResolver resolver(catalog, symbolizer);
  process.for_each([&](const trace::Event& definition) { resolver.define(definition); });
  for (const auto& [key, type] : used) resolver.resolve(stacks::path_tag | static_cast<std::uint32_t>(key), *type);
}

}  // namespace hpctrace::raw
