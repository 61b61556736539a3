#include "core/recorder/name_table.hpp"

#include "core/recorder/control.hpp"
#include "core/recorder/misuse.hpp"
#include "core/support/utf8.hpp"

namespace hpctrace::user {
namespace {

constexpr std::string_view counter_group = "counters";
// All other names share one range of numbers.
constinit std::atomic<std::uint32_t> regions_named = 0;
constinit std::atomic<std::uint32_t> counters_named = 0;

}  // namespace

std::string_view bounded(const char* text) noexcept {
  if (text == nullptr) {
    warn_once(Misuse::null_name,
              [] { return "a timer call was given a null pointer, recorded as '(null)'. Pass a string."; });
    return "(null)";
  }
  const std::size_t size = strnlen(text, max_variable_bytes + 1);
  if (size <= max_variable_bytes) return {text, size};
  warn_once(Misuse::long_name, [] {
    return "a timer call was given a text of over " + std::to_string(max_variable_bytes) +
           " bytes, which is cut. Shorten it.";
  });
  return {text, max_variable_bytes};
}

const Name& NameTable::find(const char* text) noexcept {
  const std::string_view key = bounded(text);
  const Name* name = slot_for(key).load(std::memory_order_acquire);
  // Another thread may just have put its own name into the empty slot.
  if (name != nullptr && name->given == key) return *name;
  const Name* overflow = overflow_.load(std::memory_order_acquire);
  return overflow != nullptr ? *overflow : add(key);
}

NameTable::Slot& NameTable::slot_for(std::string_view text) const noexcept {
  for (std::size_t index = std::hash<std::string_view>{}(text);; ++index) {
    Slot& slot = slots_[index % slot_count];
    const Name* name = slot.load(std::memory_order_acquire);
    if (name == nullptr || name->given == text) return slot;
  }
}

const Name& NameTable::add(std::string_view text) noexcept {
  const Uninterrupted guard;
  const std::lock_guard lock(lock_);
  Slot& slot = slot_for(text);
  if (slot != nullptr) return *slot;
  if (const std::uint32_t number = ++(group_ == counter_group ? counters_named : regions_named); number < max_names)
    return *(slot = define(text, number));
  warn_once(Misuse::many_names, [] {
    return "the program uses over " + std::to_string(max_names - 1) +
           " timer names, and further ones are recorded as '(other)'. Put what varies into a counter.";
  });
  if (overflow_ == nullptr) overflow_ = define("(other)", max_names);
  return *overflow_;
}

const Name* NameTable::define(std::string_view text, std::uint32_t number) const noexcept {
  const bool is_region = group_ != counter_group;
  const auto* name = new Name{.given = std::string(text),
                              .shown = valid_text(text),
                              .number = number,
                              .is_selected = is_selected(text, group_, family_)};
  if (is_region && name->is_selected) Definitions().add(region_name, name->number, name->shown);
  return name;
}

bool start_names() noexcept {
  static const bool has_started = add_source(provider, "user", events);
  return has_started;
}

NameTable& region_names() noexcept {
  static auto& table = *new NameTable("regions", "user");
  return table;
}

NameTable& kokkos_names() noexcept {
  static auto& table = *new NameTable("kokkos", "kokkos");
  return table;
}

NameTable& gpu_names() noexcept {
  static auto& table = *new NameTable("gpu", "gpu");
  return table;
}

NameTable& counter_names() noexcept {
  static auto& table = *new NameTable(counter_group, "user");
  return table;
}

}  // namespace hpctrace::user
