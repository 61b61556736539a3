#include "output/export/json/json_text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hpctrace::output::exports {

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(text, is_plain)) [[likely]] {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace hpctrace::output::exports
