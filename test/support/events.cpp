#include "test/support/events.hpp"

#include "core/support/text.hpp"

namespace hpctrace::test {

std::string ReadEvent::text(const std::string& field) const {
  const std::size_t found = fields.find(" " + field + " = ");
  if (found == std::string::npos) {
    ADD_FAILURE() << name << " has no field " << field;
    return "0";
  }
  std::string_view rest = std::string_view(fields).substr(found + field.size() + 4);
  if (rest.starts_with("( ")) rest.remove_prefix(2);
  if (!rest.starts_with('"')) return std::string(rest.substr(0, rest.find_first_of(", ")));
  std::string value;
  for (std::size_t i = 1; i < rest.size() && rest[i] != '"'; ++i) value += rest[i] == '\\' ? rest[++i] : rest[i];
  return value;
}

std::int64_t ReadEvent::number(const std::string& field) const {
  return static_cast<std::int64_t>(std::stoull(text(field), nullptr, 0));
}

Events Events::read(const Sandbox& sandbox, const std::string& trace) {
  const Result result = sandbox.must("babeltrace2 --clock-seconds --no-delta " + shell_word(trace));
  EXPECT_EQ(result.err, "");
  Events events;
  std::optional<long double> origin;
  for (const std::string_view line : split(result.out, "\n")) {
    const std::size_t end = line.find(": {");
    const std::size_t begin = line.rfind(' ', end) + 1;
    const std::size_t colon = line.find(':', begin);
    const long double time = std::stold(std::string(line.substr(1, line.find(']'))));
    origin = origin.value_or(time);
    events.push_back({.time = static_cast<double>(time - *origin),
                      .provider = std::string(line.substr(begin, colon - begin)),
                      .name = std::string(line.substr(colon + 1, end - colon - 1)),
                      .fields = std::string(line.substr(end + 2))});
  }
  return events;
}

Events Events::filtered(const std::function<bool(const ReadEvent&)>& keeps) const {
  Events kept;
  std::ranges::copy_if(*this, std::back_inserter(kept), keeps);
  return kept;
}

Events Events::named(std::string_view name) const {
  return filtered([&](const ReadEvent& event) { return event.name == name; });
}

Events Events::with(const std::string& field, std::int64_t value) const {
  return filtered([&](const ReadEvent& event) { return event.number(field) == value; });
}

Events Events::with(const std::string& field, const std::string& value) const {
  return filtered([&](const ReadEvent& event) { return event.text(field) == value; });
}

std::vector<std::int64_t> Events::numbers(const std::string& field) const {
  std::vector<std::int64_t> values;
  for (const ReadEvent& event : *this) values.push_back(event.number(field));
  return values;
}

std::vector<std::string> Events::texts(const std::string& field) const {
  std::vector<std::string> values;
  for (const ReadEvent& event : *this) values.push_back(event.text(field));
  return values;
}

Counts Events::mpi_calls(int rank) const {
  Counts counts;
  for (const ReadEvent& event : *this) {
    if (event.name.starts_with("MPI_") && event.name.ends_with("_enter") && event.number("rank") == rank) {
      ++counts[event.name.substr(4, event.name.size() - 10)];
    }
  }
  return counts;
}

void Events::expect_proper_nesting() const {
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<std::string>> stacks;
  for (const ReadEvent& event : *this) {
    const bool enters = event.name.ends_with("_enter");
    if (!enters && !event.name.ends_with("_exit")) continue;
    std::vector<std::string>& stack = stacks[{event.number("rank"), event.number("thread")}];
    const std::string stem = event.name.substr(0, event.name.rfind('_'));
    if (enters) stack.push_back(stem);
    ASSERT_EQ(event.number("depth"), stack.size()) << event.name << event.fields;
    ASSERT_EQ(stack.back(), stem) << event.fields;
    if (!enters) stack.pop_back();
  }
  for (const auto& [thread, stack] : stacks) EXPECT_THAT(stack, testing::IsEmpty()) << testing::PrintToString(thread);
}

std::string line_with(const std::string& file, std::string_view text) {
  const std::string source = read_file(source_folder() / "test/system" / file).value_or("");
  const std::size_t found = source.find(text);
  EXPECT_NE(found, std::string::npos) << file << " lacks " << text;
  const auto line = std::ranges::count(std::string_view(source).substr(0, found), '\n') + 1;
  return fs::path(file).filename().string() + ":" + std::to_string(line);
}

}  // namespace hpctrace::test
