#include "core/recorder/module_map.hpp"

#include <map>

#include "core/events/core.hpp"
#include "core/recorder/loaded_module.hpp"
#include "core/recorder/recorder.hpp"

namespace hpctrace {

namespace {

constinit std::atomic<void (*)()> module_listener = nullptr;

// Rises whenever a library is opened or closed.
std::uint64_t module_changes() {
  std::uint64_t changes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &changes);
  return changes;
}

}  // namespace

void on_new_modules(void (*listener)()) noexcept { module_listener = listener; }

std::vector<AddressRange> define_loaded_modules() noexcept {
  static constinit std::atomic<std::uint64_t> changes_seen = 0;
  if (!may_record_again()) return {};
  if (auto* listener = module_listener.load()) listener();
  // Before our lock: the dynamic linker has one of its own.
  const std::uint64_t changes = module_changes();
  const std::vector<LoadedModule> modules = changes > changes_seen ? loaded_modules() : std::vector<LoadedModule>();
  Definitions definitions;
  if (!may_record_again()) return {};

  static auto& defined = *new std::map<std::uintptr_t, std::string>;
  static auto& ranges = *new std::vector<AddressRange>;
  if (changes <= changes_seen) return ranges;
  changes_seen = changes;
  ranges.clear();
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
