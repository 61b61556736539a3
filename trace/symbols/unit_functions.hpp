// The functions of one compilation unit, indexed once: a generated source file may have tens of thousands.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "trace/model/source_line.hpp"

namespace hpctrace {

// Without the parameters, and without what compilers append to clones and to outlined OpenMP bodies.
std::string plain_name(std::string_view symbol);

// Each answer is empty if there is no such function with a name from the source.
class UnitFunctions {
 public:
  explicit UnitFunctions(Dwarf_Die* unit);

  // The innermost, inlined ones included.
  [[nodiscard]] std::string holding(std::uint64_t address) const;
  // Where that one was called from, if it was inlined.
  [[nodiscard]] std::optional<SourceLine> inlined_call(std::uint64_t address) const;
  // For a task's body, whose name says nothing: the last function of the file that begins before the line.
  [[nodiscard]] std::string above(std::string_view file, int line) const;

 private:
  struct Range {
    std::uint64_t end;
    const char* name;
    Dwarf_Die die;
    const char* outer;  // The function around it, if any.
  };

  void add_children(Dwarf_Die* scope, const char* outer);
  [[nodiscard]] const Range* range_at(std::uint64_t address) const;
  void add_unclaimed(std::uint64_t begin, Range range);

  std::map<std::uint64_t, Range> ranges_;  // By first address. They do not overlap.
  // By file and line. The file is empty where the compiler names none.
  std::map<std::pair<std::string_view, int>, const char*> beginnings_;
};

}  // namespace hpctrace
