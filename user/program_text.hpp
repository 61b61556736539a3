// Strings that come from the traced program, which may be anything.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hpctrace::user {

// Whether the address lies in a part of the executable that cannot change. A library's may be unloaded.
bool is_constant(const void* address) noexcept;

// Copies up to the first null, the first byte that cannot be read, or the end of `buffer`. It never faults.
std::string_view read_text(const char* text, std::span<char> buffer) noexcept;

}  // namespace hpctrace::user
