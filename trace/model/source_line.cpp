#include "trace/model/source_line.hpp"

#include <fmt/core.h>

namespace hpctrace {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string describe(const SourceLine& site, std::string_view file) {
  if (site.file.empty()) return "unknown";
  if (site.line == 0) return fmt::format("{} in {}", site.function, file);
  return fmt::format("{} {} {}:{}", site.function, site.is_approximate ? "near" : "at", file, site.line);
}

}  // namespace

SourceLine SourceLine::of_address(std::uint64_t address, std::string binary) {
  return {.function = fmt::format("{:#x}", address), .file = std::move(binary)};
}

std::string SourceLine::full() const { return describe(*this, file); }

std::string SourceLine::brief() const { return describe(*this, file_name(file)); }

std::string SourceLine::place() const { return line == 0 ? brief() : fmt::format("{}:{}", file_name(file), line); }

}  // namespace hpctrace
