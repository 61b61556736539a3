// From arguments to fields.
#pragma once

#include <cstring>

#include "core/format/record.hpp"
#include "pmpi/imports.hpp"

namespace hpctrace::pmpi {

// Lets the generator write any parameter type in front of the name, arrays included.
template <class T>
using Argument = T;

template <class Field, class T>
Field as(T value) noexcept {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<Field>(reinterpret_cast<std::uintptr_t>(value));
  } else if constexpr (std::is_same_v<Field, Hex64>) {
    return Hex64{bits_of(value)};
  } else {
    return static_cast<Field>(value);
  }
}

template <class Handle>
Hex64 handle(Handle value) noexcept {
  return as<Hex64>(value);
}

template <class T>
T value_at(const T* pointer, bool is_set) noexcept {
  return is_set && pointer != nullptr ? *pointer : T{};
}

inline Text text(const char* string) noexcept {
  return string != nullptr ? Text(string, strnlen(string, max_variable_bytes)) : Text();
}

}  // namespace hpctrace::pmpi
