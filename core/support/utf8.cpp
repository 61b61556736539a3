#include "core/support/utf8.hpp"

namespace hpctrace {
namespace {

// 0 if no character begins here.
std::size_t character_size(std::span<const char> text) {
  const auto byte = [text](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t size = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These bounds rule out overlong forms, surrogates, and what lies beyond Unicode.
  const unsigned lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return size;
}

}  // namespace

void make_valid(std::span<char> text) noexcept {
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    if (size == 0) text.front() = '?';
    text = text.subspan(size == 0 ? 1 : size);
  }
}

std::string valid_text(std::string_view text) {
  std::string copy(text);
  make_valid(copy);
  return copy;
}

}  // namespace hpctrace
