// The encodings of .eh_frame.
#pragma once

#include "core/stacks/unwind/memory.hpp"

namespace hpctrace::unwind {

// A read past the end gives 0, and marks the whole as bad.
class DwarfBytes {
 public:
  DwarfBytes() = default;
  DwarfBytes(Word begin, Word end) noexcept : at_(begin), end_(end), is_bad_(begin > end) {}

  [[nodiscard]] Word position() const noexcept { return at_; }
  [[nodiscard]] bool is_bad() const noexcept { return is_bad_; }
  [[nodiscard]] bool has_more() const noexcept { return !is_bad_ && at_ < end_; }

  // Takes the next bytes.
  DwarfBytes part(Word size) noexcept {
    is_bad_ = is_bad_ || size > end_ - at_;
    if (is_bad_) return {1, 0};
    at_ += size;
    return {at_ - size, at_};
  }

  // A signed number keeps its sign, in arithmetic that wraps.
  template <class T>
  Word fixed() noexcept {
    T value = 0;
    if (const DwarfBytes bytes = part(sizeof value); !is_bad_)
      __builtin_memcpy(&value, reinterpret_cast<const void*>(bytes.at_), sizeof value);  // NOLINT(*-no-int-to-ptr)
    return static_cast<Word>(value);
  }
  Word byte() noexcept { return fixed<std::uint8_t>(); }
  Word uleb() noexcept { return leb(false); }
  Word sleb() noexcept { return leb(true); }

  // In one of the DW_EH_PE_ encodings.
  Word pointer(Word encoding) noexcept {
    constexpr Word relative_to_itself = 0x10;
    const Word base = (encoding & 0x70) == relative_to_itself ? at_ : 0;
    switch (encoding & 0xf) {
      case 0x0:
      case 0x4:
      case 0xc: return base + fixed<Word>();
      case 0x1: return base + uleb();
      case 0x2: return base + fixed<std::uint16_t>();
      case 0x3: return base + fixed<std::uint32_t>();
      case 0x9: return base + sleb();
      case 0xa: return base + fixed<std::int16_t>();
      case 0xb: return base + fixed<std::int32_t>();
      default: is_bad_ = true; return 0;
    }
  }

 private:
  Word leb(bool is_signed) noexcept {
    Word value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const Word next = byte();
      value |= (next & 0x7f) << shift;
      if ((next & 0x80) != 0) continue;
      return is_signed && (next & 0x40) != 0 ? value | ~Word{0x7f} << shift : value;
    }
    is_bad_ = true;
    return 0;
  }

  Word at_ = 0;
  Word end_ = 0;
  bool is_bad_ = false;
};

}  // namespace hpctrace::unwind
