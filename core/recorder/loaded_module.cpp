#include "core/recorder/loaded_module.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace hpctrace {
namespace {

#if defined(__x86_64__)
constexpr std::array import_relocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
#else
constexpr std::array import_relocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
#endif

template <class T>
T* at(std::uintptr_t address) {
  return std::bit_cast<T*>(address);
}

}  // namespace

LoadedModule::LoadedModule(const dl_phdr_info& info)
    : name_(info.dlpi_name), bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_LOAD) continue;
    range_.begin = std::min(range_.begin, bias_ + segment.p_vaddr);
    range_.end = std::max(range_.end, bias_ + segment.p_vaddr + segment.p_memsz);
  }
}

std::string_view LoadedModule::file_name() const { return std::string_view(name_).substr(name_.rfind('/') + 1); }

std::string LoadedModule::path() const {
  if (name_.starts_with('/')) return name_;
  // The program may have changed its folder since, so ask the kernel.
  const std::string maps = read_file("/proc/self/maps").value_or("");
  for (std::size_t line = 0, end = 0; (end = maps.find('\n', line)) != std::string::npos; line = end + 1) {
    char* dash = nullptr;
    const AddressRange mapped{std::strtoull(maps.c_str() + line, &dash, 16), std::strtoull(dash + 1, nullptr, 16)};
    const std::size_t slash = maps.find('/', line);
    if (mapped.contains(range_.begin) && slash < end) return maps.substr(slash, end - slash);
  }
  return name_;
}

std::string LoadedModule::build_id() const {
  const auto padded = [](std::size_t size) { return (size + 3) & ~std::size_t{3}; };
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_NOTE) continue;
    std::string_view notes(at<const char>(bias_ + segment.p_vaddr), segment.p_memsz);
    while (notes.size() >= sizeof(ElfW(Nhdr))) {
      const auto note = load<ElfW(Nhdr)>(notes.data());
      const std::size_t content = sizeof note + padded(note.n_namesz);
      if (content + padded(note.n_descsz) > notes.size()) break;
      if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU")) {
        std::string hex;
        for (const char byte : notes.substr(content, note.n_descsz)) {
          hex += {"0123456789abcdef"[(byte >> 4) & 15], "0123456789abcdef"[byte & 15]};
        }
        return hex;
      }
      notes.remove_prefix(content + padded(note.n_descsz));
    }
  }
  return {};
}

std::uintptr_t LoadedModule::dynamic_entry(ElfW(Sxword) tag) const {
  for (const auto& segment : segments_) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (const auto* entry = at<const ElfW(Dyn)>(bias_ + segment.p_vaddr); entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_ptr;
    }
  }
  return 0;
}

void LoadedModule::redirect_imports(const std::function<void*(std::string_view)>& replacement) const {
  const std::uintptr_t symbols = dynamic_entry(DT_SYMTAB);
  if (!range_.contains(symbols)) return;  // The vDSO's entries are not relocated, and it imports nothing.
  const auto* names = at<const char>(dynamic_entry(DT_STRTAB));
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    const std::span relocations(at<const ElfW(Rela)>(dynamic_entry(table)), dynamic_entry(size) / sizeof(ElfW(Rela)));
    for (const auto& relocation : relocations) {
      if (std::ranges::count(import_relocations, static_cast<int>(ELF64_R_TYPE(relocation.r_info))) == 0) continue;
      const auto& symbol = at<const ElfW(Sym)>(symbols)[ELF64_R_SYM(relocation.r_info)];
      if (void* function = replacement(names + symbol.st_name)) overwrite(bias_ + relocation.r_offset, function);
    }
  }
}

void LoadedModule::overwrite(std::uintptr_t slot, void* value) const {
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const auto page_of = [page_size](std::uintptr_t address) { return address - address % page_size; };
  const bool read_only = std::ranges::any_of(segments_, [&](const auto& segment) {
    const std::uintptr_t begin = bias_ + segment.p_vaddr;
    return segment.p_type == PT_GNU_RELRO &&
           AddressRange{page_of(begin), page_of(begin + segment.p_memsz)}.contains(slot);
  });
  if (read_only && mprotect(at<void>(page_of(slot)), page_size, PROT_READ | PROT_WRITE) != 0) return;
  std::atomic_ref(*at<void*>(slot)).store(value);
  if (read_only) mprotect(at<void>(page_of(slot)), page_size, PROT_READ);
}

std::vector<LoadedModule> loaded_modules() {
  std::vector<LoadedModule> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
        static_cast<std::vector<LoadedModule>*>(found)->emplace_back(*info);
        return 0;
      },
      &modules);
  return modules;
}

bool is_loaded(std::string_view library) {
  return std::ranges::any_of(loaded_modules(),
                             [&](const auto& module) { return module.file_name().starts_with(library); });
}

}  // namespace hpctrace
