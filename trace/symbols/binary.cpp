#include "trace/symbols/binary.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <fmt/format.h>

#include <filesystem>
#include <span>

namespace hpctrace {
namespace {

const Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                               .find_debuginfo = dwfl_standard_find_debuginfo,
                               .section_address = dwfl_offline_section_address,
                               .debuginfo_path = nullptr};

template <class T>
using Allocated = std::unique_ptr<T, decltype(&std::free)>;

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = std::max(0, dwfl_module_build_id(module, &bytes, &address));
  return fmt::format("{:02x}", fmt::join(std::span(bytes, static_cast<std::size_t>(size)), ""));
}

// Without the parameters, and without what compilers append to clones and to outlined OpenMP bodies.
std::string plain_name(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('.')));
  if (!name.starts_with("_Z")) return name;
  const Allocated<char> demangled(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return name;
  name = demangled.get();
  constexpr std::string_view noise = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;) name.erase(at, noise.size());
  return name.substr(0, name.find('('));
}

std::string name_of(Dwarf_Die* die) {
  const char* name = dwarf_diename(die);
  return name != nullptr ? plain_name(name) : "";
}

// The innermost function, inlined ones included, that holds the address and has a name from the source.
std::string function_holding(Dwarf_Die* scope, std::uint64_t address) {
  Dwarf_Die child{};
  for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (!is_function && tag != DW_TAG_lexical_block && tag != DW_TAG_namespace && tag != DW_TAG_module) continue;
    // A nested function lies outside its parent's addresses, so look inside either way.
    std::string name = function_holding(&child, address);
    if (name.empty() && is_function && dwarf_haspc(&child, address) == 1) name = name_of(&child);
    if (!name.empty()) return name;
  }
  return {};
}

// For a task's body, whose name says nothing: the last function of the file that begins before the line.
std::string function_above(Dwarf_Die* unit, std::string_view file, int line) {
  struct Search {
    std::string_view file;
    int line;
    int best_line;
    std::string name;
  } search{file, line, 0, {}};
  const auto visit = [](Dwarf_Die* function, void* state) {
    Search& wanted = *static_cast<Search*>(state);
    int begins = 0;
    const char* in_file = dwarf_decl_file(function);
    if (dwarf_decl_line(function, &begins) == 0 && begins <= wanted.line && begins > wanted.best_line &&
        (in_file == nullptr || in_file == wanted.file) && !name_of(function).empty()) {
      wanted.best_line = begins;
      wanted.name = name_of(function);
    }
    return int{DWARF_CB_OK};
  };
  dwarf_getfuncs(unit, visit, &search, 0);
  return search.name;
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

SourceLine Binary::line_at(std::uint64_t address) {
  if (!units_) read_units();
  const Symbol* symbol = function_at(address);
  SourceLine found = SourceLine::of_address(address, path_);
  if (symbol != nullptr) found.function = fmt::format("{}+{:#x}", plain_name(symbol->name), address - symbol->address);

  auto unit = units_->upper_bound(address);
  if (unit == units_->begin() || address >= (--unit)->second.end) return found;
  Dwarf_Die* die = &unit->second.die;
  // Line 0 marks code that the compiler merged from several lines. The code just before it is the best guess.
  for (std::uint64_t at = address; found.line == 0;) {
    Dwarf_Line* row = dwarf_getsrc_die(die, at);
    const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
    if (file == nullptr || dwarf_lineno(row, &found.line) != 0 || dwarf_lineaddr(row, &at) != 0) return found;
    if (found.line != 0) found.file = file;
    found.is_approximate = found.is_approximate || found.line == 0;
    --at;
  }
  found.function = function_holding(die, address);
  if (found.function.empty()) found.function = function_above(die, found.file, found.line);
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
