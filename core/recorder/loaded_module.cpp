#include "core/recorder/loaded_module.hpp"

#include <algorithm>
#include <cstring>

namespace hpctrace {
namespace {

template <class T>
T* at(std::uintptr_t address) {
  return std::bit_cast<T*>(address);
}

}  // namespace

LoadedModule::LoadedModule(const dl_phdr_info& info)
    : name_(info.dlpi_name), bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const auto& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) {
      const std::span all(at<const ElfW(Dyn)>(bias_ + segment.p_vaddr), segment.p_memsz / sizeof(ElfW(Dyn)));
      dynamic_ = {all.begin(), std::ranges::find(all, DT_NULL, &ElfW(Dyn)::d_tag)};
    }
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

bool LoadedModule::has_constant(std::string_view bytes) const {
  return std::ranges::any_of(segments_, [&](const auto& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R &&
           memmem(at<const char>(bias_ + segment.p_vaddr), segment.p_filesz, bytes.data(), bytes.size()) != nullptr;
  });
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

const LoadedModule* module_at(std::uintptr_t address, std::span<const LoadedModule> modules) {
  const auto found =
      std::ranges::find_if(modules, [&](const auto& module) { return module.range().contains(address); });
  return found == modules.end() ? nullptr : &*found;
}

bool is_loaded(std::string_view library) {
  return std::ranges::any_of(loaded_modules(),
                             [&](const auto& module) { return module.file_name().starts_with(library); });
}

}  // namespace hpctrace
