#pragma once

#include <string>
#include <string_view>

namespace hpctrace::output::exports {

// Appends any bytes as a JSON string. What is not UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

}  // namespace hpctrace::output::exports
