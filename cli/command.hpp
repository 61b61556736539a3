// A command of `hpctrace`, as data. Parsing and --help follow from it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hpctrace::cli {

struct Option {
  std::string name;         // Without the dashes.
  std::string placeholder;  // Empty for a switch.
  std::string help;
  char letter = 0;
};

struct Arguments {
  // Each value given, in order.
  std::map<std::string, std::vector<std::string>> options;
  // Each switch given: off for --NAME=no.
  std::map<std::string, bool> switches;
  std::vector<std::string> operands;

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::nullopt : std::optional(found->second.back());
  }
  // A switch that was not given has the value `otherwise`, such as that of its variable.
  [[nodiscard]] bool is_on(const std::string& name, bool otherwise) const {
    const auto found = switches.find(name);
    return found == switches.end() ? otherwise : found->second;
  }
  [[nodiscard]] bool has(const std::string& name) const { return is_on(name, options.contains(name)); }
};

struct Operand {
  enum class Count : std::uint8_t { one, optional, several, command_line };
  std::string name;
  std::string help;
  Count count = Count::one;
};

struct Command {
  std::string name;
  std::string summary;
  Operand operand;
  std::vector<Option> options;
  std::vector<std::string> examples;
  // Returns the exit status, or throws Error.
  std::function<int(const Arguments&)> run;
};

}  // namespace hpctrace::cli
