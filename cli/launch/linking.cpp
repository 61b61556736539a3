#include "cli/launch/linking.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <bit>

#include "core/support/child.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {
namespace {

std::string dynamic_linker() {
  Dl_info info{};
  dladdr(std::bit_cast<void*>(getauxval(AT_BASE)), &info);
  return info.dli_fname != nullptr ? info.dli_fname : "ld.so";
}

std::string_view between(std::string_view line, std::string_view before, std::string_view after) {
  const std::size_t begin = line.find(before);
  if (begin == std::string_view::npos) return {};
  line.remove_prefix(begin + before.size());
  return line.substr(0, line.find(after));
}

}  // namespace

std::set<fs::path> programs_among(const std::vector<std::string>& words) {
  std::set<fs::path> programs;
  for (const std::string& word : words) {
    auto program = find_program(word);
    if (!program) program = find_program("./" + word);  // Launchers also look in the working folder.
    if (program) programs.insert(*program);
  }
  return programs;
}

std::vector<fs::path> libraries_of(const fs::path& program, const Environment& environment) {
  const std::string listing = output_of({dynamic_linker(), "--list", fs::canonical(program)}, environment);
  std::vector<fs::path> libraries;
  for (std::string_view line : split(listing, "\n")) {
    if (line.find(" (0x") == std::string_view::npos) continue;
    line = trim(line.substr(0, line.rfind(" (0x")));
    const std::string_view resolved = between(line, " => ", "\n");
    libraries.emplace_back(resolved.empty() ? line : resolved);
  }
  return libraries;
}

std::optional<fs::path> find_library(const std::vector<fs::path>& libraries, std::string_view prefix) {
  const auto found = std::ranges::find_if(
      libraries, [prefix](const fs::path& library) { return library.filename().native().starts_with(prefix); });
  return found == libraries.end() ? std::nullopt : std::optional(*found);
}

std::set<std::string> symbols_taken_from(const fs::path& library, const fs::path& program, Environment environment) {
  // As `ldd -r` does: bind every symbol, and run nothing.
  for (const char* variable : {"LD_TRACE_LOADED_OBJECTS", "LD_WARN", "LD_BIND_NOW"}) environment.set(variable, "1");
  environment.set("LD_DEBUG", "bindings");
  environment.unset("LD_DEBUG_OUTPUT");
  const std::string bindings = output_of({dynamic_linker(), fs::canonical(program)}, environment);
  std::set<std::string> symbols;
  for (const std::string_view line : split(bindings, "\n")) {
    if (between(line, "] to ", " [") == library.native() && between(line, "binding file ", " [") != library.native()) {
      symbols.emplace(between(line, "symbol `", "'"));
    }
  }
  return symbols;
}

}  // namespace hpctrace::launch
