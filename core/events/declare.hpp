// How a source declares its events. The record layout, the tracepoint, the CTF metadata and the struct that readers
// see all follow from one line:
//
//   HPCTRACE_EVENT(world, 4, unfiltered, (I32, world_rank), (I32, world_size));
//
//   record(core::world, rank, size);          // In the traced process.
//   event.as<core::world>().world_size;       // Afterwards.
//
// Stored traces must go on opening, so a released event keeps its fields. What is new goes in a new event.
#pragma once

#include <chrono>
#include <cstring>
#include <utility>

#include "core/events/event.hpp"

namespace hpctrace {

using Flag = std::uint8_t;
using I32 = std::int32_t;
using U32 = std::uint32_t;
using I64 = std::int64_t;
using U64 = std::uint64_t;

// A list as it lies in a record, unaligned.
struct StoredList {
  std::string_view bytes;

  [[nodiscard]] std::size_t size() const { return bytes.size() / sizeof(U64); }
  U64 operator[](std::size_t i) const {
    U64 item = 0;
    std::memcpy(&item, bytes.data() + i * sizeof item, sizeof item);
    return item;
  }
};

// The type that a field has for readers.
// clang-format off
template <class T> struct Reading { using type = T; };
template <> struct Reading<Hex32> { using type = U32; };
template <> struct Reading<Hex64> { using type = U64; };
template <> struct Reading<Site> { using type = U64; };
template <> struct Reading<Duration> { using type = std::chrono::nanoseconds; };
template <> struct Reading<List> { using type = StoredList; };
// clang-format on
template <class T>
using Read = typename Reading<T>::type;

// "e8:a = 1, delete_ = 2" becomes "e8:a=1,delete=2".
template <std::size_t size>
constexpr std::array<char, size> enumeration_code(const char (&text)[size]) {
  std::array<char, size> code{};
  std::size_t length = 0;
  for (const char letter : text) {
    if (letter == '=' && code[length - 1] == '_') --length;
    if (letter != ' ') code[length++] = letter;
  }
  return code;
}

template <class T>
inline constexpr auto stored_code = code_of(T{});
template <class T>
  requires requires { code_of(T{}); }
inline constexpr const char* field_code<T> = stored_code<T>.data();

// Each declaration adds an overload for its number, which is how a source finds them all. Two of one number clash.
template <class Unused>
constexpr std::span<const Declaration> declaration_of(Unused /*number*/) {
  return {};
}

template <template <unsigned> class Number, unsigned first, unsigned... numbers>
constexpr auto gather_declarations(std::integer_sequence<unsigned, numbers...> /*all*/) {
  std::array<Declaration, (0 + ... + declaration_of(Number<first + numbers>{}).size())> all{};
  std::size_t count = 0;
  for (const std::span<const Declaration> found : {declaration_of(Number<first + numbers>{})...}) {
    if (!found.empty()) all[count++] = found.front();
  }
  return all;
}

}  // namespace hpctrace

// Opens a source's declarations, in its namespace.
#define HPCTRACE_SOURCE(provider_name, id_range)              \
  inline constexpr std::string_view provider = provider_name; \
  inline constexpr IdRange ids = id_range;                    \
  template <unsigned>                                         \
  struct Number {}

// The event's name, its number within the source, the group that filters know it by, and each field as (Type, name).
// An _exit has the number after its _enter.
#define HPCTRACE_EVENT(name, number, group, ...)                                               \
  struct name##_fields {                                                                       \
    HPCTRACE_EACH(HPCTRACE_MEMBER, __VA_ARGS__)                                                \
  };                                                                                           \
  inline constexpr Event<HPCTRACE_DROP_FIRST(HPCTRACE_EACH(HPCTRACE_TYPE, __VA_ARGS__))> name{ \
      ids.first + (number), #name, group, "" HPCTRACE_EACH(HPCTRACE_NAME, __VA_ARGS__)};       \
  name##_fields fields_of(std::integral_constant<EventId, (name).id>);                         \
  constexpr std::span<const Declaration> declaration_of(Number<number>) {                      \
    return {static_cast<const Declaration*>(&(name)), 1};                                      \
  }                                                                                            \
  static_assert((number) < ids.size())

// After a source's declarations: all of them from this number on, in order.
#define HPCTRACE_EVENTS_FROM(number) \
  gather_declarations<Number, number>(std::make_integer_sequence<unsigned, ids.size() - (number)>{})

// A field type of one byte, whose labels go into the trace. Every label is given its value.
#define HPCTRACE_ENUM(Name, ...)                                                \
  enum class Name : std::uint8_t { __VA_ARGS__ };                               \
  constexpr auto code_of(Name) { return enumeration_code("e8:" #__VA_ARGS__); } \
  static_assert(sizeof(Name) == 1)

// NOLINTBEGIN(bugprone-macro-parentheses): these make declarations, not expressions.
#define HPCTRACE_MEMBER(Type, name) Read<Type> name;
#define HPCTRACE_TYPE(Type, name) , Type
#define HPCTRACE_NAME(Type, name) #name " "
#define HPCTRACE_DROP_FIRST(...) HPCTRACE_REST(__VA_ARGS__)
#define HPCTRACE_REST(first, ...) __VA_ARGS__

// Applies a macro to each parenthesised pair. Every rescan takes one more.
#define HPCTRACE_EACH(macro, ...) __VA_OPT__(HPCTRACE_RESCAN_16(HPCTRACE_EACH_STEP(macro, __VA_ARGS__)))
#define HPCTRACE_EACH_STEP(macro, pair, ...) \
  macro pair __VA_OPT__(HPCTRACE_EACH_AGAIN HPCTRACE_PARENTHESES(macro, __VA_ARGS__))
#define HPCTRACE_EACH_AGAIN() HPCTRACE_EACH_STEP
#define HPCTRACE_PARENTHESES ()
#define HPCTRACE_RESCAN_16(...) HPCTRACE_RESCAN_4(HPCTRACE_RESCAN_4(HPCTRACE_RESCAN_4(HPCTRACE_RESCAN_4(__VA_ARGS__))))
#define HPCTRACE_RESCAN_4(...) HPCTRACE_RESCAN(HPCTRACE_RESCAN(HPCTRACE_RESCAN(HPCTRACE_RESCAN(__VA_ARGS__))))
#define HPCTRACE_RESCAN(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)
