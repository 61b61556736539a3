// What a loaded module's dynamic section says: the libraries it needs, and the functions it defines and imports.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/recorder/loaded_module.hpp"

namespace hpctrace {
namespace {

#if defined(__x86_64__)
constexpr std::array import_relocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#else
constexpr std::array import_relocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#endif

constexpr unsigned hidden_version = 0x8000;

// The records about versions are chained by offsets, of which zero ends the chain.
template <class T>
const T* after(const void* record, std::size_t offset) {
  return offset == 0 ? nullptr : std::bit_cast<const T*>(static_cast<const char*>(record) + offset);
}

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash;
}

}  // namespace

std::uintptr_t LoadedModule::dynamic_entry(ElfW(Sxword) tag) const {
  const auto found = std::ranges::find(dynamic_, tag, &ElfW(Dyn)::d_tag);
  return found == dynamic_.end() ? 0 : found->d_un.d_ptr;
}

// The dynamic linker adds the bias to some entries and not to others.
template <class T>
const T* LoadedModule::table(ElfW(Sxword) tag) const {
  const std::uintptr_t address = dynamic_entry(tag);
  return std::bit_cast<const T*>(address == 0 || range_.contains(address) ? address : bias_ + address);
}

std::vector<std::string_view> LoadedModule::needed() const {
  std::vector<std::string_view> libraries;
  for (const auto& entry : dynamic_) {
    if (entry.d_tag == DT_NEEDED) libraries.emplace_back(table<char>(DT_STRTAB) + entry.d_un.d_val);
  }
  return libraries;
}

bool LoadedModule::answers_to(std::string_view library) const {
  const std::uintptr_t soname = dynamic_entry(DT_SONAME);
  return library == name_ || library == file_name() || (soname != 0 && library == table<char>(DT_STRTAB) + soname);
}

std::vector<std::size_t> LoadedModule::symbols_named(std::string_view name) const {
  std::vector<std::size_t> found;
  const auto consider = [&, symbols = table<ElfW(Sym)>(DT_SYMTAB), names = table<char>(DT_STRTAB)](std::size_t index) {
    if (symbols[index].st_shndx != SHN_UNDEF && name == names + symbols[index].st_name) found.push_back(index);
  };
  if (const auto* header = table<std::uint32_t>(DT_GNU_HASH)) {
    const std::uint32_t bucket_count = header[0];
    const std::uint32_t first_hashed = header[1];
    const std::uint32_t* buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    const std::uint32_t* hashes = buckets + bucket_count;
    for (std::size_t index = bucket_count == 0 ? 0 : buckets[gnu_hash(name) % bucket_count]; index != 0; ++index) {
      consider(index);
      if ((hashes[index - first_hashed] & 1) != 0) break;
    }
  } else if (const auto* sizes = table<std::uint32_t>(DT_HASH)) {
    for (std::size_t index = 1; index < sizes[1]; ++index) consider(index);
  }
  return found;
}

std::string_view LoadedModule::defined_version(unsigned index) const {
  for (const auto* entry = table<ElfW(Verdef)>(DT_VERDEF); entry != nullptr && index > VER_NDX_GLOBAL;
       entry = after<ElfW(Verdef)>(entry, entry->vd_next)) {
    if (entry->vd_ndx == index) return table<char>(DT_STRTAB) + after<ElfW(Verdaux)>(entry, entry->vd_aux)->vda_name;
  }
  return {};
}

bool LoadedModule::defines_version(std::string_view version) const {
  for (unsigned index = 1, last = static_cast<unsigned>(dynamic_entry(DT_VERDEFNUM)); index <= last; ++index) {
    if (defined_version(index) == version) return true;
  }
  return false;
}

std::optional<AddressRange> LoadedModule::definition(std::string_view name, std::string_view version) const {
  constexpr unsigned oldest_version = VER_NDX_GLOBAL + 1;
  const auto* versions = table<ElfW(Half)>(DT_VERSYM);
  std::optional<AddressRange> by_default;
  for (const std::size_t index : symbols_named(name)) {
    const auto& symbol = table<ElfW(Sym)>(DT_SYMTAB)[index];
    const AddressRange code{bias_ + symbol.st_value, bias_ + symbol.st_value + symbol.st_size};
    const unsigned marks = versions != nullptr ? versions[index] : VER_NDX_GLOBAL;
    const unsigned own = marks & ~hidden_version;
    if (own < oldest_version || (version.empty() ? own == oldest_version : defined_version(own) == version))
      return code;
    if (version.empty() && marks == own) by_default = code;
  }
  return by_default;
}

std::vector<Import> LoadedModule::imports(std::initializer_list<std::string_view> prefixes) const {
  std::vector<Import> found;
  const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
  const auto* names = table<char>(DT_STRTAB);
  const auto add = [&](ElfW(Sxword) start, ElfW(Sxword) size, std::size_t skipped) {
    const std::span relocations(table<ElfW(Rela)>(start), dynamic_entry(size) / sizeof(ElfW(Rela)));
    for (const auto& relocation : relocations.subspan(std::min(skipped, relocations.size()))) {
      if (std::ranges::count(import_relocations, static_cast<int>(ELF64_R_TYPE(relocation.r_info))) == 0) continue;
      const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
      const std::string_view name = names + symbols[symbol].st_name;
      if (std::ranges::any_of(prefixes, [name](std::string_view prefix) { return name.starts_with(prefix); }))
        found.push_back({.name = name,
                         .slot = bias_ + relocation.r_offset,
                         .symbol = symbol,
                         .is_only_called = start == DT_JMPREL});
    }
  };
  add(DT_JMPREL, DT_PLTRELSZ, 0);
  add(DT_RELA, DT_RELASZ, dynamic_entry(DT_RELACOUNT));
  return found;
}

std::string_view LoadedModule::version_of(const Import& import) const {
  const auto* versions = table<ElfW(Half)>(DT_VERSYM);
  const unsigned index = versions != nullptr ? versions[import.symbol] & ~hidden_version : VER_NDX_GLOBAL;
  for (const auto* library = table<ElfW(Verneed)>(DT_VERNEED); library != nullptr;
       library = after<ElfW(Verneed)>(library, library->vn_next)) {
    for (const auto* entry = after<ElfW(Vernaux)>(library, library->vn_aux); entry != nullptr;
         entry = after<ElfW(Vernaux)>(entry, entry->vna_next)) {
      if ((entry->vna_other & ~hidden_version) == index) return table<char>(DT_STRTAB) + entry->vna_name;
    }
  }
  return defined_version(index);
}

void LoadedModule::redirect(const Import& import, void* function) const {
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const auto page_of = [page_size](std::uintptr_t address) { return address - address % page_size; };
  const bool read_only = std::ranges::any_of(segments_, [&](const auto& segment) {
    const std::uintptr_t begin = bias_ + segment.p_vaddr;
    return segment.p_type == PT_GNU_RELRO &&
           AddressRange{page_of(begin), page_of(begin + segment.p_memsz)}.contains(import.slot);
  });
  auto* const page = std::bit_cast<void*>(page_of(import.slot));
  if (read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  std::atomic_ref(*std::bit_cast<void**>(import.slot)).store(function);
  if (read_only) mprotect(page, page_size, PROT_READ);
}

void LoadedModule::redirect_imports(const std::function<void*(std::string_view)>& replacement) const {
  for (const Import& import : imports()) {
    if (void* function = replacement(import.name)) redirect(import, function);
  }
}

}  // namespace hpctrace
