// Where in a process an event happened. Packets and events hold it as one number, with the kind in its top byte, so a
// thread's number is its id.
#pragma once

#include <cstdint>

namespace hpctrace {

struct Location {
  enum class Kind : std::uint8_t { thread = 0, device_stream = 1, process = 0xff };
  static constexpr int id_bits = 24;
  static constexpr std::uint32_t last_id = (1U << id_bits) - 1;

  Kind kind = Kind::thread;
  std::uint32_t id = 0;  // From 0 within the process and the kind.

  static constexpr Location of(std::uint32_t number) {
    return {static_cast<Kind>(number >> id_bits), number & last_id};
  }
  [[nodiscard]] constexpr std::uint32_t number() const { return static_cast<std::uint32_t>(kind) << id_bits | id; }
  [[nodiscard]] constexpr bool is_thread() const { return kind == Kind::thread; }
};

}  // namespace hpctrace
