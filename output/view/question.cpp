#include <fmt/format.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "output/view/server.hpp"

namespace hpctrace::output::view {

std::int64_t Question::number(const std::string& name, std::int64_t least, std::int64_t most) const {
  const auto found = parameters.find(name);
  const auto value = found == parameters.end() ? std::nullopt : parse_number<std::int64_t>(found->second);
  if (!value || *value < least || *value > most)
    throw Error(fmt::format("{} must be a whole number from {} to {}.", name, least, most));
  return *value;
}

}  // namespace hpctrace::output::view
