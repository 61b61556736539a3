#include "trace/symbols/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <span>

namespace hpctrace {
namespace {

const Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                               .find_debuginfo = dwfl_standard_find_debuginfo,
                               .section_address = dwfl_offline_section_address,
                               .debuginfo_path = nullptr};

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = std::max(0, dwfl_module_build_id(module, &bytes, &address));
  return fmt::format("{:02x}", fmt::join(std::span(bytes, static_cast<std::size_t>(size)), ""));
}

}  // namespace

Binary::Binary(std::string path, std::optional<std::string_view> build_id)
    : path_(std::move(path)), session_(dwfl_begin(&callbacks), dwfl_end) {
  unsetenv("DEBUGINFOD_URLS");  // Nothing may wait for a server, nor tell one what the user runs.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path_, ignored)) return;
  Dwfl_Module* module = dwfl_report_elf(session_.get(), path_.c_str(), path_.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  elf_ = dwfl_module_getelf(module, &bias);
  if (elf_ == nullptr || (build_id && build_id_of(module) != *build_id)) return;
  module_ = module;
  read_symbols();
  read_imports();
}

void Binary::read_symbols() {
  const int count = dwfl_module_getsymtab(module_);
  for (int i = 1; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &address, &section, nullptr, nullptr);
    if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || section == SHN_UNDEF) continue;
    functions_.try_emplace(address, Symbol{name, address, symbol.st_size});
    if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL) addresses_.try_emplace(name, address);
  }
}

void Binary::read_imports() {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header{};
    GElf_Shdr symbols_header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) continue;
    Elf_Scn* symbols = elf_getscn(elf_, header.sh_link);
    if (gelf_getshdr(symbols, &symbols_header) == nullptr) continue;
    GElf_Rela relocation{};
    for (int i = 0; gelf_getrela(elf_getdata(section, nullptr), i, &relocation) != nullptr; ++i) {
      const auto type = GELF_R_TYPE(relocation.r_info);
      GElf_Sym symbol{};
      if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
          gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol) ==
              nullptr) {
        continue;
      }
      if (const char* name = elf_strptr(elf_, symbols_header.sh_link, symbol.st_name))
        imports_.emplace(relocation.r_offset, name);
    }
  }
}

void Binary::read_units() {
  units_.emplace();
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &begin, &end)) > 0;)
      units_->try_emplace(begin, Unit{end, *unit});
  }
}

bool Binary::has_source_lines() const {
  Dwarf_Addr bias = 0;
  return dwfl_module_getdwarf(module_, &bias) != nullptr;
}

Dwarf_Die* Binary::unit_at(std::uint64_t address) {
  if (!units_) read_units();
  auto unit = units_->upper_bound(address);
  return unit != units_->begin() && address < (--unit)->second.end ? &unit->second.die : nullptr;
}

std::optional<SourceLine> Binary::inlined_call(std::uint64_t address) {
  Dwarf_Die* unit = unit_at(address);
  if (unit == nullptr) return std::nullopt;
  return unit_functions_.try_emplace(unit->addr, unit).first->second.inlined_call(address);
}

SourceLine Binary::first_line_of(const Symbol& function) {
  Dwarf_Die* unit = unit_at(function.address);
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (unit == nullptr || dwarf_getsrclines(unit, &rows, &count) != 0) return line_at(function.address);
  const auto address_of = [rows](std::size_t place) {
    Dwarf_Addr address = UINT64_MAX;
    dwarf_lineaddr(dwarf_onesrcline(rows, place), &address);
    return address;
  };
  // Several rows may share the address, the end of the code before it among them.
  const auto places = std::views::iota(std::size_t{0}, count);
  for (auto place = std::ranges::lower_bound(places, function.address, {}, address_of);
       place != places.end() && address_of(*place) == function.address; ++place) {
    Dwarf_Line* row = dwarf_onesrcline(rows, *place);
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    bool is_end = true;
    int line = 0;
    if (dwarf_lineendsequence(row, &is_end) == 0 && !is_end && dwarf_lineno(row, &line) == 0 && line != 0 &&
        file != nullptr)
      return {.function = plain_name(function.name), .file = file, .line = line};
  }
  return line_at(function.address);
}

SourceLine Binary::line_at(std::uint64_t address) {
  const Symbol* symbol = function_at(address);
  SourceLine found = SourceLine::of_address(address, path_);
  if (symbol != nullptr) found.function = fmt::format("{}+{:#x}", plain_name(symbol->name), address - symbol->address);

  Dwarf_Die* die = unit_at(address);
  if (die == nullptr) return found;
  // Line 0 marks code that the compiler merged from several lines. The code just before it is the best guess.
  for (std::uint64_t at = address; found.line == 0;) {
    Dwarf_Line* row = dwarf_getsrc_die(die, at);
    const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
    if (file == nullptr || dwarf_lineno(row, &found.line) != 0 || dwarf_lineaddr(row, &at) != 0) return found;
    if (found.line != 0) found.file = file;
    found.is_approximate = found.is_approximate || found.line == 0;
    --at;
  }
  const UnitFunctions& functions = unit_functions_.try_emplace(die->addr, die).first->second;
  found.function = functions.holding(address);
  if (found.function.empty()) found.function = functions.above(found.file, found.line);
  if (found.function.empty()) found.function = symbol != nullptr ? std::string(symbol->name) : "unknown";
  return found;
}

const Binary::Symbol* Binary::function_at(std::uint64_t address) const {
  auto found = functions_.upper_bound(address);
  if (found == functions_.begin()) return nullptr;
  const Symbol& symbol = (--found)->second;
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

const Binary::Symbol* Binary::function_named(std::string_view name) const {
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? nullptr : function_at(found->second);
}

std::string_view Binary::import_at(std::uint64_t slot) const {
  const auto found = imports_.find(slot);
  return found == imports_.end() ? std::string_view() : found->second;
}

std::string_view Binary::code(std::uint64_t address, std::size_t size) const {
  std::size_t file_size = 0;
  const char* bytes = elf_rawfile(elf_, &file_size);
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    const std::uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 || offset >= segment.p_filesz ||
        segment.p_offset + offset >= file_size) {
      continue;
    }
    return std::string_view(bytes, file_size)
        .substr(segment.p_offset + offset, std::min(size, segment.p_filesz - offset));
  }
  return {};
}

bool Binary::is_x86_64() const {
  GElf_Ehdr header{};
  return gelf_getehdr(elf_, &header) != nullptr && header.e_machine == EM_X86_64;
}

}  // namespace hpctrace
