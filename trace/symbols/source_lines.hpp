// The lines and inlined functions at a binary's addresses, from its DWARF.
#pragma once

#include <unordered_map>

#include "trace/symbols/unit_functions.hpp"

namespace hpctrace {

class SourceLines {
 public:
  // Null gives no lines.
  explicit SourceLines(Dwarf* dwarf);

  // None if DWARF does not cover the address. The function is empty where DWARF names none.
  CodeFrames frames_at(std::uint64_t address);
  // The line with which the function that starts here begins; 0 if none.
  SourceLine first_line_at(std::uint64_t address);

 private:
  struct Unit {
    std::uint64_t end;
    Dwarf_Die entry;
    Dwarf_Die functions;  // With -gsplit-dwarf, they lie in another file.
  };

  Unit* unit_at(std::uint64_t address);

  // By first address. Clang writes no .debug_aranges, without which libdw finds no unit itself.
  std::map<std::uint64_t, Unit> units_;
  std::unordered_map<const void*, UnitFunctions> functions_;  // By the unit's entry.
};

}  // namespace hpctrace
