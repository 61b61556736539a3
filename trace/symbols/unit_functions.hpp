// The functions of one compilation unit, indexed once: a generated source file may have tens of thousands.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "trace/symbols/code_frame.hpp"
#include "trace/symbols/function_name.hpp"

namespace hpctrace {

class UnitFunctions {
 public:
  explicit UnitFunctions(Dwarf_Die unit);

  // The function that holds the address, and those inlined there. `line` is the innermost one's. None if it has no
  // entry.
  CodeFrames frames_at(std::uint64_t address, const SourceLine& line);

 private:
  // A function's code, or one inlined copy of it.
  struct Scope {
    Dwarf_Die entry;
    Scope* outer;
    bool is_inlined;
    std::uint64_t own_bytes = 0;
    std::optional<FunctionName> name{};
  };
  struct Range {
    std::uint64_t end;
    Scope* scope;
  };

  void add_children(Dwarf_Die entry, Scope* outer, int depth);
  void add_unclaimed(std::uint64_t begin, Range range);
  const FunctionName& name_of(Scope& scope, const SourceLine& line);
  SourceLine call_of(Scope& inlined);
  std::string function_above(std::string_view file, int line);

  Dwarf_Die unit_;
  std::deque<Scope> scopes_;
  std::map<std::uint64_t, Range> ranges_;  // By first address. They do not overlap.
  // By file and line. The file is empty where the compiler names none.
  std::map<std::pair<std::string_view, int>, Dwarf_Die> beginnings_;
};

}  // namespace hpctrace
