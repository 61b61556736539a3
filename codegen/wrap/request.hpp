// What the user asks `hpctrace wrap` for.
#pragma once

#include <string>
#include <vector>

#include "core/support/file.hpp"

namespace hpctrace::wrap {

// An output argument to record at exit. Both are globs.
struct OutputRule {
  std::string function;
  std::string argument;
  bool must_match = true;  // A recipe's need not: it serves many versions of its header.

  // From FUNCTION:ARGUMENT, or ARGUMENT for every function.
  static OutputRule parse(const std::string& text);
  [[nodiscard]] bool selects(const std::string& function_name, const std::string& argument_name) const;
};

struct Request {
  std::string header;
  std::string inner_header;  // The library's own, where `header` is ours.
  std::string name;
  std::vector<std::string> globs;
  std::vector<std::string> flags;  // For the compiler.
  std::vector<OutputRule> outputs;
  fs::path plugin;
  std::string missing_header_advice = "Give its path, or its folder with -I.";

  // From the OPTION=VALUE words that `hpctrace wrap` hands over. It applies a recipe and the defaults, and throws
  // Error on what is wrong.
  static Request from(const std::vector<std::string>& words);
};

// What plug-ins are built from, in the installed tree.
fs::path templates_folder();

bool matches(const std::string& glob, const std::string& name);

}  // namespace hpctrace::wrap
