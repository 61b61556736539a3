#include "core/loader/module.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hpctrace::loader {
namespace {

#if defined(__x86_64__)
enum : std::uint16_t { call_slot = R_X86_64_JUMP_SLOT, address_slot = R_X86_64_GLOB_DAT, pointer = R_X86_64_64 };
#else
enum : std::uint16_t { call_slot = R_AARCH64_JUMP_SLOT, address_slot = R_AARCH64_GLOB_DAT, pointer = R_AARCH64_ABS64 };
#endif

// The head of DT_GNU_HASH. A Bloom filter, the buckets and the symbols' hashes follow.
struct GnuHash {
  std::uint32_t buckets;
  std::uint32_t first_hashed;  // The undefined symbols come before it.
  std::uint32_t filter_words;
  std::uint32_t shift;
};

// The head of DT_HASH.
struct OldHash {
  std::uint32_t buckets;
  std::uint32_t symbols;
};

}  // namespace

Module::Module(const dl_phdr_info& info)
    : path_(info.dlpi_name), bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const ElfW(Phdr) & segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) dynamic_ = std::bit_cast<const ElfW(Dyn)*>(bias_ + segment.p_vaddr);
  }
  symbols_ = table<ElfW(Sym)>(DT_SYMTAB);
  names_ = table<char>(DT_STRTAB);
}

std::optional<Module> Module::at(const void* address) {
  return first([address](const Module& module) { return module.contains(address); });
}

bool Module::needs(const Module& other) const {
  const char* soname = other.entry(DT_SONAME) != 0 ? other.names_ + other.entry(DT_SONAME) : other.file_name();
  for (const ElfW(Dyn)* at = dynamic_; at != nullptr && at->d_tag != DT_NULL; ++at) {
    if (at->d_tag != DT_NEEDED) continue;
    if (equals(names_ + at->d_un.d_val, soname) || equals(names_ + at->d_un.d_val, other.path_)) return true;
  }
  return false;
}

void* Module::find(const char* name) const {
  const auto definition = [&](std::uint32_t index) {
    const ElfW(Sym)& symbol = symbols_[index];
    const bool is_it = symbol.st_shndx != SHN_UNDEF && equals(names_ + symbol.st_name, name);
    return is_it ? std::bit_cast<void*>(bias_ + symbol.st_value) : nullptr;
  };
  if (const auto* head = table<GnuHash>(DT_GNU_HASH)) {
    std::uint32_t hash = 5381;
    for (const char* letter = name; *letter != '\0'; ++letter) hash = hash * 33 + static_cast<unsigned char>(*letter);
    const auto* buckets = reinterpret_cast<const std::uint32_t*>(head + 1) + std::size_t{2} * head->filter_words;
    for (std::uint32_t index = head->buckets != 0 ? buckets[hash % head->buckets] : 0; index != 0; ++index) {
      const std::uint32_t stored = buckets[head->buckets + index - head->first_hashed];
      if (void* found = (stored | 1) == (hash | 1) ? definition(index) : nullptr) return found;
      if ((stored & 1) != 0) break;  // The bucket's last.
    }
  } else if (const auto* old = table<OldHash>(DT_HASH)) {
    for (std::uint32_t index = 1; index < old->symbols; ++index) {
      if (void* found = definition(index)) return found;
    }
  }
  return nullptr;
}

bool Module::lacks_any(bool (*is_wanted)(const char*)) const {
  const auto* head = table<GnuHash>(DT_GNU_HASH);
  const auto* old = table<OldHash>(DT_HASH);
  // A module that exports nothing may have a hash table that does not count its undefined symbols.
  if (head != nullptr && head->first_hashed <= 1) return true;
  const std::uint32_t end = head != nullptr ? head->first_hashed : old != nullptr ? old->symbols : 0;
  for (std::uint32_t index = 1; index < end; ++index) {
    if (symbols_[index].st_shndx == SHN_UNDEF && is_wanted(names_ + symbols_[index].st_name)) return true;
  }
  return false;
}

void Module::rebind(const Import& import, void* address) const {
  const ElfW(Phdr)* home = segment_at(import.slot, PT_LOAD);
  if (home == nullptr || (home->p_flags & PF_W) == 0) return;
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t page = std::bit_cast<std::uintptr_t>(import.slot) & -page_size;
  // The linker protects only whole pages.
  const ElfW(Phdr)* relro = segment_at(import.slot, PT_GNU_RELRO);
  const bool is_protected = relro != nullptr && page + page_size <= bias_ + relro->p_vaddr + relro->p_memsz;
  if (is_protected && syscall(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(import.slot, address, __ATOMIC_RELEASE);
  if (is_protected) syscall(SYS_mprotect, page, page_size, PROT_READ);
}

std::uintptr_t Module::entry(ElfW(Sxword) tag) const {
  for (const ElfW(Dyn)* at = dynamic_; at != nullptr && at->d_tag != DT_NULL; ++at) {
    if (at->d_tag == tag) return at->d_un.d_val;
  }
  return 0;
}

const ElfW(Phdr) * Module::segment_at(const void* address, ElfW(Word) type) const {
  for (const ElfW(Phdr) & segment : segments_) {
    if (segment.p_type == type && std::bit_cast<std::uintptr_t>(address) - bias_ - segment.p_vaddr < segment.p_memsz)
      return &segment;
  }
  return nullptr;
}

std::span<const ElfW(Rela)> Module::relocations() const {
  // Those that name no symbol come first.
  return std::span(table<ElfW(Rela)>(DT_RELA), entry(DT_RELASZ) / sizeof(ElfW(Rela))).subspan(entry(DT_RELACOUNT));
}

std::span<const ElfW(Rela)> Module::call_relocations() const {
  return {table<ElfW(Rela)>(DT_JMPREL), entry(DT_PLTRELSZ) / sizeof(ElfW(Rela))};
}

std::optional<Import> Module::import_of(const ElfW(Rela) & relocation) const {
  const auto type = ELF64_R_TYPE(relocation.r_info);
  if ((type != call_slot && type != address_slot && type != pointer) || relocation.r_addend != 0) return std::nullopt;
  const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
  return Import{.name = names_ + symbol.st_name,
                .slot = std::bit_cast<void**>(bias_ + relocation.r_offset),
                .is_weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK,
                .is_call = type == call_slot};
}

}  // namespace hpctrace::loader
