#include "user/name_table.hpp"

#include "core/recorder/control.hpp"
#include "user/misuse.hpp"
#include "user/program_text.hpp"

namespace hpctrace::user {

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
  if (slot == nullptr && count_ < max_names - 1) slot = define(text);
  if (slot != nullptr) return *slot;
  warn_once(Misuse::many_names, [] {
    return "the program uses over " + std::to_string(max_names - 1) +
           " timer names, and further ones are recorded as '(other)'. Put what varies into a counter.";
  });
  if (overflow_ == nullptr) overflow_ = define("(other)");
  return *overflow_;
}

const Name* NameTable::define(std::string_view text) noexcept {
  const bool is_region = kind_ == Kind::regions;
  const auto* name = new Name{.given = std::string(text),
                              .shown = valid_text(text),
                              .number = ++count_,
                              .is_selected = is_selected(text, is_region ? "regions" : "counters", "user")};
  if (is_region && name->is_selected) Definitions().add(region_name, name->number, name->shown);
  return name;
}

NameTable& region_names() noexcept {
  static auto& table = *new NameTable(NameTable::Kind::regions);
  return table;
}

NameTable& counter_names() noexcept {
  static auto& table = *new NameTable(NameTable::Kind::counters);
  return table;
}

}  // namespace hpctrace::user
