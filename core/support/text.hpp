// Reading text as people type it, and writing amounts as people read them.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hpctrace {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// " Did you mean X?" if a candidate is a few keystrokes from the word, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

std::string format_bytes(std::uint64_t bytes);
std::string format_seconds(double seconds);
// "1 rank", "2 ranks".
std::string counted(std::uint64_t count, std::string_view noun);
// "rank 3", or "ranks 0-2, 5" from ascending ranks.
std::string format_ranks(std::span<const int> ranks);
// Replaces control characters, so that a name from the program cannot drive the terminal.
std::string printable(std::string_view text);

// Quoted, if a shell would not take it as one word.
std::string shell_word(std::string_view text);

// Writes "hpctrace: MESSAGE" as one line on stderr, past the program's stdio buffers.
void say(std::string_view message) noexcept;

}  // namespace hpctrace
