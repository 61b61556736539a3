// An event's fields, as a reader holds them.
#pragma once

#include <algorithm>
#include <bit>

#include "core/events/sources.hpp"

namespace hpctrace {

template <class T>
Read<T> read_scalar(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, Duration>) {
    // The bound keeps sums from overflowing, whatever a damaged trace says.
    return Read<T>(std::min<std::uint64_t>(bits, std::uint64_t{1} << 55));
  } else {
    return static_cast<Read<T>>(bits);
  }
}

// By slot. They last until the next event is read.
struct Values {
  const std::uint64_t* scalars = nullptr;
  const std::string_view* variables = nullptr;

  // They must be that event's.
  template <const auto& event>
  [[nodiscard]] FieldsOf<event> as() const {
    return Values(*this).take_all<FieldsOf<event>>(event);
  }

 private:
  template <class Members, class... Fields>
  Members take_all(const Event<Fields...>& /*event*/) {
    return {take<Fields>()...};
  }

  template <class T>
  Read<T> take() {
    if constexpr (VariableField<T>) {
      return Read<T>{*variables++};
    } else {
      return read_scalar<T>(*scalars++);
    }
  }
};

}  // namespace hpctrace
