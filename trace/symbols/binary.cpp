#include "trace/symbols/binary.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/format/record.hpp"
#include "trace/symbols/branches.hpp"
#include "trace/symbols/owners.hpp"

namespace hpctrace {
namespace {

// Of a function's names, people know an exported one: "malloc" and not "__libc_malloc", "MPI_Send" and not "PMPI_Send".
auto by_familiarity(const Binary::Symbol& symbol) {
  const std::string_view name = symbol.name.substr(0, symbol.name.find('@'));
  return std::tuple(symbol.size == 0, !symbol.is_exported, name.find_first_not_of('_'), name.size(), name);
}

}  // namespace

Binary::Binary(std::string path, std::optional<std::string_view> build_id)
    : path_(std::move(path)),
      owner_(owner_of_library(path_)),
      files_(path_, build_id, owner_ == Owner::program ? DebugSearch::everywhere : DebugSearch::installed) {
  if (!*this) return;
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(files_.elf(), i, &segment) != nullptr; ++i) segments_.push_back(segment);
  read_symbols();
}

void Binary::read_symbols() {
  const int count = dwfl_module_getsymtab(files_.module());
  std::size_t underscored = 0;
  for (int i = 1; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* name = dwfl_module_getsym_info(files_.module(), i, &symbol, &address, &section, nullptr, nullptr);
    if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    const Symbol function{name, address, symbol.st_size, GELF_ST_BIND(symbol.st_info) != STB_LOCAL};
    has_fortran_ =
        has_fortran_ || starts_with_any(function.name, {"_gfortran_", "_FortranA", "for_set_", "for_write_"});
    if (section == SHN_UNDEF || function.name.empty()) continue;
    if (function.name.ends_with('_')) ++underscored;
    functions_.push_back(function);
    if (function.is_exported) exports_.push_back(function);
  }
  has_fortran_ = has_fortran_ || 4 * underscored > functions_.size();
  std::ranges::sort(functions_, [](const Symbol& one, const Symbol& other) {
    if (one.address != other.address) return one.address < other.address;
    return by_familiarity(one) < by_familiarity(other);
  });
  const auto aliases = std::ranges::unique(functions_, {}, &Symbol::address);
  functions_.erase(aliases.begin(), aliases.end());
}

void Binary::read_imports() const {
  Elf* elf = files_.elf();
  imports_.emplace();
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    GElf_Shdr symbols_header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA) continue;
    Elf_Scn* symbols = elf_getscn(elf, header.sh_link);
    if (gelf_getshdr(symbols, &symbols_header) == nullptr) continue;
    Elf_Data* relocations = elf_getdata(section, nullptr);
    GElf_Rela relocation{};
    for (int i = 0; gelf_getrela(relocations, i, &relocation) != nullptr; ++i) {
      const auto type = GELF_R_TYPE(relocation.r_info);
      GElf_Sym symbol{};
      const bool is_slot = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT;
      if (!is_slot || gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(relocation.r_info)),
                                  &symbol) == nullptr) {
        continue;
      }
      if (const char* name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name))
        imports_->emplace(relocation.r_offset, name);
    }
  }
}

SourceLines& Binary::lines() {
  return lines_ ? *lines_ : lines_.emplace(owner_ == Owner::program ? files_.dwarf() : nullptr);
}

CodeFrame Binary::symbol_frame_at(std::uint64_t address) const {
  const std::optional<Symbol> function = bounds_at(address);
  const std::uint64_t start = function ? function->address : start_of_gap_at(address);
  CodeFrame frame{SourceLine::of_address(start, path_)};
  if (function && !function->name.empty()) {
    const FunctionName name = name_of_symbol(function->name, has_fortran_);
    frame = {{.function = name.text, .file = path_}, 0, name.is_outlined};
    frame.weigh(function->size, name.takes_code);
  } else if (const std::string_view import = import_of_stub(*this, address); !import.empty()) {
    return {{.function = name_of_symbol(import, has_fortran_).text + "@plt", .file = path_}};
  } else if (function) {
    frame.weigh(function->size, false);
  }
  frame.line.offset = static_cast<std::uint32_t>(address - start);
  return frame;
}

CodeFrames Binary::frames_at(std::uint64_t address) {
  CodeFrames frames = lines().frames_at(address);
  if (frames.empty()) {
    frames = {symbol_frame_at(address)};
  } else if (CodeFrame& outermost = frames.front(); outermost.line.function.empty() && !outermost.is_outlined) {
    const SourceLine line = outermost.line;
    outermost = symbol_frame_at(address);
    outermost.line = {outermost.line.function, line.file, line.line, line.is_approximate};
  }
  for (CodeFrame& frame : frames) {
    if (frame.line.file.empty()) frame.line.file = path_;
    frame.line.owner = owner_ == Owner::program ? owner_of_source(frame.line) : owner_;
    if (is_known_layer(frame.line, path_)) frame.traits |= trace::Frame::is_layer;
  }
  return frames;
}

CodeFrame Binary::first_frame_at(std::uint64_t address) {
  CodeFrame frame = frames_at(address).front();
  if (const SourceLine first = lines().first_line_at(address); first.line != 0) {
    frame.line.file = first.file;
    frame.line.line = first.line;
    frame.line.is_approximate = false;
  }
  return frame;
}

std::optional<Binary::Symbol> Binary::bounds_at(std::uint64_t address) const {
  if (const Symbol* function = function_at(address)) return *function;
  std::optional<Symbol> bounds = unwind_entry_before(address);
  if (!bounds || address - bounds->address >= bounds->size) return std::nullopt;
  // Assembly code may give its symbols no size.
  const auto named = std::ranges::lower_bound(functions_, bounds->address, {}, &Symbol::address);
  if (named != functions_.end() && named->address == bounds->address && named->size == 0) bounds->name = named->name;
  return bounds;
}

// Assembly code may have no unwind entries either. All of it between two known functions then counts as one.
std::uint64_t Binary::start_of_gap_at(std::uint64_t address) const {
  std::uint64_t start = 0;
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && segment.p_vaddr <= address) start = segment.p_vaddr;
  }
  if (const std::optional<Symbol> before = unwind_entry_before(address))
    start = std::max(start, before->address + before->size);
  if (const auto after = std::ranges::upper_bound(functions_, address, {}, &Symbol::address);
      after != functions_.begin())
    start = std::max(start, std::prev(after)->address + std::prev(after)->size);
  return std::min(start, address);
}

// .eh_frame_hdr has a sorted table of where each function and its entry in .eh_frame begin.
std::optional<Binary::Symbol> Binary::unwind_entry_before(std::uint64_t address) const {
  struct Row {
    std::int32_t function;
    std::int32_t entry;
  };
  struct Entry {
    std::uint32_t length;
    std::uint32_t common_entry;
    std::int32_t function;  // From this field.
    std::uint32_t size;
  };
  constexpr std::string_view usual_encodings = "\x01\x1b\x03\x3b";
  constexpr std::size_t first_row = 12;
  const auto segment = std::ranges::find(segments_, GElf_Word{PT_GNU_EH_FRAME}, &GElf_Phdr::p_type);
  if (segment == segments_.end()) return std::nullopt;
  const std::string_view table = bytes_at(segment->p_vaddr, segment->p_filesz, PF_R);
  if (table.size() < first_row || !table.starts_with(usual_encodings)) return std::nullopt;
  const auto row = [&](std::size_t i) { return load<Row>(table.data() + first_row + i * sizeof(Row)); };
  const auto moved = [](std::uint64_t base, std::int64_t offset) { return base + static_cast<std::uint64_t>(offset); };
  const auto start_of = [&](std::size_t i) { return moved(segment->p_vaddr, row(i).function); };
  const auto rows = std::views::iota(
      std::size_t{0}, std::min<std::size_t>(load<std::uint32_t>(&table[8]), (table.size() - first_row) / sizeof(Row)));
  const auto after = static_cast<std::size_t>(std::ranges::upper_bound(rows, address, {}, start_of) - rows.begin());
  if (after == 0) return std::nullopt;

  const std::uint64_t start = start_of(after - 1);
  const std::uint64_t entry_address = moved(segment->p_vaddr, row(after - 1).entry);
  const std::string_view bytes = bytes_at(entry_address, sizeof(Entry), PF_R);
  if (bytes.size() < sizeof(Entry)) return std::nullopt;
  // An entry that is encoded in another way does not repeat the start.
  const auto entry = load<Entry>(bytes.data());
  if (moved(entry_address + offsetof(Entry, function), entry.function) != start) return std::nullopt;
  return Symbol{{}, start, entry.size};
}

const Binary::Symbol* Binary::function_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Symbol::address);
  if (after == functions_.begin()) return nullptr;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

const Binary::Symbol* Binary::function_named(std::string_view name) const {
  if (addresses_.empty()) {
    for (const Symbol& function : exports_) addresses_.try_emplace(function.name, function.address);
  }
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? nullptr : function_at(found->second);
}

std::string_view Binary::import_at(std::uint64_t slot) const {
  if (!imports_) read_imports();
  const auto found = imports_->find(slot);
  return found == imports_->end() ? std::string_view() : found->second;
}

std::string_view Binary::code(std::uint64_t address, std::size_t size) const { return bytes_at(address, size, PF_X); }

std::string_view Binary::bytes_at(std::uint64_t address, std::size_t size, GElf_Word flags) const {
  std::size_t file_size = 0;
  const char* bytes = elf_rawfile(files_.elf(), &file_size);
  for (const GElf_Phdr& segment : segments_) {
    const std::uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || (segment.p_flags & flags) == 0 || offset >= segment.p_filesz ||
        segment.p_offset + offset >= file_size) {
      continue;
    }
    return std::string_view(bytes, file_size)
        .substr(segment.p_offset + offset, std::min(size, segment.p_filesz - offset));
  }
  return {};
}

GElf_Half Binary::machine() const {
  GElf_Ehdr header{};
  return gelf_getehdr(files_.elf(), &header) != nullptr ? header.e_machine : GElf_Half{EM_NONE};
}

}  // namespace hpctrace
