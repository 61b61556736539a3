// One executable or library on disk, with its debug information, read through libdw.
// Addresses are the file's own, without a load bias.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trace/symbols/debug_files.hpp"
#include "trace/symbols/source_lines.hpp"

namespace hpctrace {

class Binary {
 public:
  struct Symbol {
    std::string_view name;
    std::uint64_t address;
    std::uint64_t size;
    bool is_exported = false;
  };

  // Empty if the file is gone, or is no longer the one that ran.
  Binary(std::string path, std::optional<std::string_view> build_id);
  explicit operator bool() const { return files_.module() != nullptr; }

  [[nodiscard]] Owner owner() const { return owner_; }
  [[nodiscard]] bool has_source_lines() { return files_.dwarf() != nullptr; }
  // At least one. Only the program's own binaries give lines: reading libc's would take longer than all the rest.
  [[nodiscard]] CodeFrames frames_at(std::uint64_t address);
  // The function that starts here, at its first line.
  [[nodiscard]] CodeFrame first_frame_at(std::uint64_t address);

  // From its symbol, or else from the tables for unwinding, and then mostly without a name.
  [[nodiscard]] std::optional<Symbol> bounds_at(std::uint64_t address) const;
  [[nodiscard]] const Symbol* function_at(std::uint64_t address) const;
  [[nodiscard]] const Symbol* function_named(std::string_view name) const;
  // The function whose address the dynamic linker puts in this GOT slot; empty if it is no such slot.
  [[nodiscard]] std::string_view import_at(std::uint64_t slot) const;
  // Fewer bytes, or none, at the end of a segment.
  [[nodiscard]] std::string_view code(std::uint64_t address, std::size_t size) const;
  [[nodiscard]] GElf_Half machine() const;

 private:
  void read_symbols();
  void read_imports() const;
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address, std::size_t size, GElf_Word flags) const;
  [[nodiscard]] std::optional<Symbol> unwind_entry_before(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t start_of_gap_at(std::uint64_t address) const;
  [[nodiscard]] CodeFrame symbol_frame_at(std::uint64_t address) const;
  SourceLines& lines();

  std::string path_;
  Owner owner_;
  DebugFiles files_;
  std::vector<GElf_Phdr> segments_;
  std::vector<Symbol> functions_;  // By address, under the best of its names.
  std::vector<Symbol> exports_;
  bool has_fortran_ = false;
  // These are made when first needed.
  mutable std::unordered_map<std::string_view, std::uint64_t> addresses_;
  mutable std::optional<std::unordered_map<std::uint64_t, std::string_view>> imports_;
  std::optional<SourceLines> lines_;
};

}  // namespace hpctrace
