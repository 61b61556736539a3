// One executable or library on disk, with its debug information, read through libdw.
// Addresses are the file's own, without a load bias.
#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trace/model/source_line.hpp"
#include "trace/symbols/unit_functions.hpp"

namespace hpctrace {

class Binary {
 public:
  struct Symbol {
    std::string_view name;
    std::uint64_t address;
    std::uint64_t size;
  };

  // Empty if the file is gone, or is no longer the one that ran.
  Binary(std::string path, std::optional<std::string_view> build_id);
  explicit operator bool() const { return module_ != nullptr; }

  [[nodiscard]] bool has_source_lines() const;
  [[nodiscard]] SourceLine line_at(std::uint64_t address);
  // Where the function that holds the address was called from, if it was inlined.
  [[nodiscard]] std::optional<SourceLine> inlined_call(std::uint64_t address);
  [[nodiscard]] SourceLine first_line_of(const Symbol& function);

  [[nodiscard]] const Symbol* function_at(std::uint64_t address) const;
  [[nodiscard]] const Symbol* function_named(std::string_view name) const;
  // The function whose address the dynamic linker puts in this GOT slot; empty if it is no such slot.
  [[nodiscard]] std::string_view import_at(std::uint64_t slot) const;
  // Fewer bytes, or none, at the end of a segment.
  [[nodiscard]] std::string_view code(std::uint64_t address, std::size_t size) const;
  [[nodiscard]] bool is_x86_64() const;

 private:
  struct Unit {
    std::uint64_t end;
    Dwarf_Die die;
  };

  void read_symbols();
  void read_imports();
  void read_units();
  Dwarf_Die* unit_at(std::uint64_t address);

  std::string path_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_ = nullptr;
  Elf* elf_ = nullptr;
  std::map<std::uint64_t, Symbol> functions_;
  std::unordered_map<std::string_view, std::uint64_t> addresses_;
  std::unordered_map<std::uint64_t, std::string_view> imports_;
  // By first address. Clang writes no .debug_aranges, without which libdw finds no unit itself.
  std::optional<std::map<std::uint64_t, Unit>> units_;
  std::unordered_map<const void*, UnitFunctions> unit_functions_;  // By the unit's entry.
};

}  // namespace hpctrace
