// Numbers and texts as a packed trace stores them, before compression.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace hpctrace::packed {

// Small differences of either sign become small numbers.
constexpr std::uint64_t zigzag(std::uint64_t difference) { return difference << 1 ^ (0 - (difference >> 63)); }
constexpr std::uint64_t unzigzag(std::uint64_t number) { return number >> 1 ^ (0 - (number & 1)); }

// Seven bits a byte, lowest first.
inline void put_number(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<char>(number | 0x80));
  bytes.push_back(static_cast<char>(number));
}

inline void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

// Reading past the end gives zeros and empty texts.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  std::uint8_t byte() { return at_ != end_ ? static_cast<std::uint8_t>(*at_++) : 0; }

  std::uint64_t number() {
    std::uint64_t value = byte();
    if (value < 0x80) [[likely]]
      return value;
    value &= 0x7f;
    for (int shift = 7; shift < 64; shift += 7) {
      const std::uint64_t more = byte();
      value |= (more & 0x7f) << shift;
      if (more < 0x80) break;
    }
    return value;
  }

  std::string_view take(std::uint64_t size) {
    const std::string_view taken = rest().substr(0, size);
    at_ += taken.size();
    return taken;
  }
  std::string_view text() { return take(number()); }

  [[nodiscard]] std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }
  [[nodiscard]] bool at_end() const { return at_ == end_; }

 private:
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace hpctrace::packed
