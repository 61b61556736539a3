#include "trace/symbols/source_lines.hpp"

#include <algorithm>
#include <ranges>

namespace hpctrace {
namespace {

SourceLine line_of_row(Dwarf_Line* row) {
  const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
  int line = 0;
  if (file == nullptr || dwarf_lineno(row, &line) != 0 || line == 0) return {};
  return {.function = {}, .file = file, .line = line};
}

}  // namespace

SourceLines::SourceLines(Dwarf* dwarf) {
  Dwarf_Die entry{};
  Dwarf_Die split{};
  for (Dwarf_CU* unit = nullptr;
       dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, &split) == 0;) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &begin, &end)) > 0;) {
      if (begin != 0 && begin < end) units_.try_emplace(begin, Unit{end, entry, split.addr != nullptr ? split : entry});
    }
  }
}

SourceLines::Unit* SourceLines::unit_at(std::uint64_t address) {
  auto unit = units_.upper_bound(address);
  return unit != units_.begin() && address < (--unit)->second.end ? &unit->second : nullptr;
}

CodeFrames SourceLines::frames_at(std::uint64_t address) {
  Unit* unit = unit_at(address);
  if (unit == nullptr) return {};
  UnitFunctions& functions = functions_.try_emplace(unit->entry.addr, unit->functions).first->second;
  // Line 0 marks code that the compiler merged from several lines. The code just before it is the best guess.
  for (std::uint64_t at = address;; --at) {
    Dwarf_Line* row = dwarf_getsrc_die(&unit->entry, at);
    if (row == nullptr) return {};
    SourceLine line = line_of_row(row);
    if (line.line == 0) {
      if (dwarf_lineaddr(row, &at) != 0) return {};
      continue;
    }
    line.is_approximate = at != address;
    CodeFrames frames = functions.frames_at(address, line);
    if (frames.empty()) return {{line}};
    if (at == address) return frames;
    // That code may be another function's, which was inlined here.
    for (const CodeFrame& before : functions.frames_at(at, line)) {
      if (before.line.function == frames.back().line.function) line = before.line;
    }
    frames.back().line.file = line.file;
    frames.back().line.line = line.line;
    return frames;
  }
}

SourceLine SourceLines::first_line_at(std::uint64_t address) {
  Unit* unit = unit_at(address);
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (unit == nullptr || dwarf_getsrclines(&unit->entry, &rows, &count) != 0) return {};
  const auto address_of = [rows](std::size_t place) {
    Dwarf_Addr found = UINT64_MAX;
    dwarf_lineaddr(dwarf_onesrcline(rows, place), &found);
    return found;
  };
  // Several rows may share the address, the end of the code before it among them.
  const auto places = std::views::iota(std::size_t{0}, count);
  for (auto place = std::ranges::lower_bound(places, address, {}, address_of);
       place != places.end() && address_of(*place) == address; ++place) {
    Dwarf_Line* row = dwarf_onesrcline(rows, *place);
    bool is_end = true;
    if (dwarf_lineendsequence(row, &is_end) != 0 || is_end) continue;
    if (SourceLine line = line_of_row(row); line.line != 0) return line;
  }
  return {};
}

}  // namespace hpctrace
