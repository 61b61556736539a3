#pragma once

#include <nlohmann/json.hpp>

namespace hpctrace::output::html {

using Json = nlohmann::json;

// As text for a <script> element, which no name from the program may end.
inline std::string embedded(const Json& json) {
  std::string text;
  for (const char letter : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    letter == '<' ? text += "\\u003c" : text += letter;
  }
  return text;
}

}  // namespace hpctrace::output::html
