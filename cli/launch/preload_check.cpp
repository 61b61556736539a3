#include "cli/launch/preload_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>

#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {
namespace {

constexpr std::string_view variable = "LD_PRELOAD";
constexpr const char* advice_for_scripts = "Add to it instead, as in LD_PRELOAD=\"$LD_PRELOAD:libother.so\".";

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool keeps_us(std::string_view text) {
  return has(text, "$LD_PRELOAD") || has(text, "${LD_PRELOAD") || has(text, "libhpctrace");
}

bool overwrites(std::string_view line) {
  const std::size_t at = line.find(variable);
  if (at == std::string_view::npos || keeps_us(line) || trim(line).starts_with('#')) return false;
  const std::string_view before = line.substr(0, at);
  if (!before.empty() && (std::isalnum(static_cast<unsigned char>(before.back())) != 0 || before.back() == '_'))
    return false;
  const auto follows = [&](std::string_view word) { return trim(before).ends_with(word); };
  return line.substr(at + variable.size()).starts_with('=') ||
         std::ranges::any_of(std::array{"unset", "setenv", "-env", "-genv"}, follows);
}

std::optional<int> line_that_overwrites(const fs::path& script) {
  std::error_code ignored;
  if (!fs::is_regular_file(script, ignored) || fs::file_size(script, ignored) > (1U << 20)) return std::nullopt;
  std::ifstream file(script);
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (number == 1 && !line.starts_with("#!") && script.extension() != ".sh") break;
    if (keeps_us(line)) break;  // It may have saved the value.
    if (overwrites(line)) return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<PreloadOverwrite> find_preload_overwrite(const std::vector<std::string>& command) {
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string& word = command[at];
    // As in Hydra's "-genv LD_PRELOAD libother.so".
    const bool has_own_word = word == variable && at > 0 && at + 1 < command.size();
    const std::string text = has_own_word ? fmt::format("{} {} {}", command[at - 1], word, command[at + 1]) : word;
    if (std::ranges::any_of(split(text, "\n"), overwrites)) {
      return PreloadOverwrite{fmt::format("'{}' in the command", printable(text.substr(0, 100))),
                              "Set it in front of 'hpctrace run' instead, which adds to it."};
    }
    if (const auto line = line_that_overwrites(find_program(word).value_or(word)))
      return PreloadOverwrite{fmt::format("line {} of {}", *line, printable(word)), advice_for_scripts};
  }
  return std::nullopt;
}

}  // namespace hpctrace::launch
