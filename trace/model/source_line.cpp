#include "trace/model/source_line.hpp"

#include <fmt/format.h>

namespace hpctrace {
namespace {

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string describe(const SourceLine& site, std::string_view file) {
  if (site.file.empty()) return site.function.empty() ? "unknown" : site.function;
  if (site.line != 0)
    return fmt::format("{} {} {}:{}", site.function, site.is_approximate ? "near" : "at", file, site.line);
  const std::string_view function =
      std::string_view(site.function).substr(site.is_unnamed ? site.function.rfind('+') + 1 : 0);
  if (site.offset == 0) return fmt::format("{} in {}", function, file);
  return fmt::format("{}+{:#x} in {}", function, site.offset, file);
}

}  // namespace

SourceLine SourceLine::of_address(std::uint64_t address, std::string binary) {
  std::string function = fmt::format("{}+{:#x}", file_name(binary), address);
  return {.function = std::move(function), .file = std::move(binary), .is_unnamed = true};
}

std::string SourceLine::full() const { return describe(*this, file); }

std::string SourceLine::brief() const { return describe(*this, file_name(file)); }

std::string SourceLine::place() const { return line == 0 ? brief() : fmt::format("{}:{}", file_name(file), line); }

std::string SourceLine::symbols_advice() const {
  if (line != 0 || !file.starts_with('/') || (owner != Owner::program && !is_unnamed)) return {};
  return fmt::format(
      "{} has no {}. Build it with -g and do not strip it, install its package's debug symbols, or set "
      "DEBUGINFOD_URLS; then trace again.",
      file_name(file), is_unnamed ? "names for its inner functions" : "source lines");
}

}  // namespace hpctrace
