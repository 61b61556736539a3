// zstd, with the settings that suit each kind of column.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hpctrace::packed {

enum class Content : std::uint8_t {
  repetitive,
  noise,  // Any repeat is by chance, and would cost more than it saves.
  names,  // Written once for each trace, and so worth more time.
};

// Appends one frame.
void compress(std::string_view bytes, Content content, std::string& frames);

// Of any number of frames. Empty if they are broken, or hold more than `limit` bytes.
std::optional<std::string> decompress(std::string_view frames, std::size_t limit);

}  // namespace hpctrace::packed
