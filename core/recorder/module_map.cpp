#include "core/recorder/module_map.hpp"

#include <map>

#include "core/events/core.hpp"
#include "core/recorder/loaded_module.hpp"
#include "core/recorder/recorder.hpp"

namespace hpctrace {

std::vector<AddressRange> define_loaded_modules() noexcept {
  const std::vector<LoadedModule> modules = loaded_modules();
  std::vector<AddressRange> ranges;
  Definitions definitions;
  if (!may_record_again()) return ranges;

  static auto& defined = *new std::map<std::uintptr_t, std::string>;
  for (const LoadedModule& module : modules) {
    const AddressRange range = module.range();
    ranges.push_back(range);
    const auto [entry, is_new] = defined.try_emplace(range.begin);
    if (!is_new && entry->second == module.name()) continue;
    entry->second = module.name();
    definitions.add(core::module, Hex64{module.bias()}, Hex64{range.begin}, Hex64{range.end}, module.path(),
                    module.build_id());
  }
  return ranges;
}

}  // namespace hpctrace
