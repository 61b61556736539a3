#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hpctrace {

// Replaces each byte that is no part of a UTF-8 character with '?', for the sake of the trace's readers.
void make_valid(std::span<char> text) noexcept;
std::string valid_text(std::string_view text);

}  // namespace hpctrace
