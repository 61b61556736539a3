// An event as the recorder takes it: an id and the types of its fields. declare.hpp gives the fields names.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/events/ids.hpp"

namespace hpctrace {

// Field types beyond integers and double.
enum class Hex32 : std::uint32_t {};
enum class Hex64 : std::uint64_t {};
enum class Site : std::uint64_t {};      // A return address; a source line once the trace is finished.
enum class Duration : std::uint64_t {};  // Ticks; nanoseconds once the trace is finished.
using Text = std::string_view;
using List = std::span<const std::uint64_t>;

inline constexpr std::size_t max_scalar_fields = 16;
inline constexpr std::size_t max_variable_fields = 4;
inline constexpr std::size_t max_variable_bytes = 1024;  // A longer text or list is cut.

inline Hex64 address(const volatile void* pointer) { return Hex64{reinterpret_cast<std::uintptr_t>(pointer)}; }
inline Site site_at(const void* return_address) { return Site{reinterpret_cast<std::uintptr_t>(return_address)}; }

// A field's type as the schema spells it.
template <class T>
inline constexpr const char* field_code = nullptr;
// clang-format off
template <> inline constexpr const char* field_code<std::uint8_t> = "u8";
template <> inline constexpr const char* field_code<std::int32_t> = "s32";
template <> inline constexpr const char* field_code<std::uint32_t> = "u32";
template <> inline constexpr const char* field_code<std::int64_t> = "s64";
template <> inline constexpr const char* field_code<std::uint64_t> = "u64";
template <> inline constexpr const char* field_code<double> = "f64";
template <> inline constexpr const char* field_code<Hex32> = "x32";
template <> inline constexpr const char* field_code<Hex64> = "x64";
template <> inline constexpr const char* field_code<Site> = "site";
template <> inline constexpr const char* field_code<Duration> = "duration";
template <> inline constexpr const char* field_code<Text> = "text";
template <> inline constexpr const char* field_code<List> = "list";
// clang-format on

template <class T>
concept VariableField = std::is_same_v<T, Text> || std::is_same_v<T, List>;

struct Declaration {
  EventId id;
  const char* name;
  const char* group;        // What a filter calls it; `unfiltered` if none may drop it.
  const char* field_names;  // Separated by spaces.
  std::span<const char* const> field_codes;
};

inline constexpr const char* unfiltered = "-";

template <class... Fields>
struct Event : Declaration {
  static_assert((0 + ... + (VariableField<Fields> ? 0 : 1)) <= max_scalar_fields);
  static_assert((0 + ... + (VariableField<Fields> ? 1 : 0)) <= max_variable_fields);
  static constexpr std::array<const char*, sizeof...(Fields)> codes{field_code<Fields>...};

  constexpr Event(unsigned event_id, const char* event_name, const char* event_group, const char* names)
      : Declaration{static_cast<EventId>(event_id), event_name, event_group, names, codes} {}
};

}  // namespace hpctrace
