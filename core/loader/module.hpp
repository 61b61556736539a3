// The symbols and imports of the executable or a shared library, read from its dynamic section.
//
// Unlike dlopen and dlsym, this runs no constructor and takes no notice of scopes. It calls nothing that a
// sanitizer intercepts, except in Module::first(), so it works before a sanitizer has started.
#pragma once

#include <link.h>

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

namespace hpctrace::loader {

inline bool starts_with(const char* text, const char* prefix) {
  for (; *prefix != '\0'; ++text, ++prefix) {
    if (*text != *prefix) return false;
  }
  return true;
}

inline bool equals(const char* one, const char* other) { return starts_with(one, other) && starts_with(other, one); }

inline const char* file_name_of(const char* path) {
  for (const char* at = path; *at != '\0'; ++at) {
    if (*at == '/') path = at + 1;
  }
  return path;
}

// A place where the dynamic linker stores a symbol's address.
struct Import {
  const char* name;
  void** slot;
  bool is_weak;
  bool is_call;  // The slot serves only calls. It may not be bound yet.
};

class Module {
 public:
  explicit Module(const dl_phdr_info& info);

  // The first for which `is_wanted` holds, in the order of loading. `is_wanted` must not call dlopen or dlsym.
  template <class Predicate>
  static std::optional<Module> first(Predicate is_wanted) {
    std::pair<Predicate&, std::optional<Module>> search(is_wanted, std::nullopt);
    const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* state) {
      auto& [matches, found] = *static_cast<decltype(search)*>(state);
      if (const Module module(*info); matches(module)) found = module;
      return found ? 1 : 0;
    };
    dl_iterate_phdr(visit, &search);
    return search.second;
  }
  static std::optional<Module> at(const void* address);

  // Empty for the executable.
  [[nodiscard]] const char* path() const { return path_; }
  [[nodiscard]] const char* file_name() const { return file_name_of(path_); }
  [[nodiscard]] bool contains(const void* address) const { return segment_at(address, PT_LOAD) != nullptr; }
  // The loaded segment that holds this address.
  [[nodiscard]] std::span<const char> segment_around(const void* address) const {
    const ElfW(Phdr)* segment = segment_at(address, PT_LOAD);
    return {std::bit_cast<const char*>(bias_ + segment->p_vaddr), segment->p_filesz};
  }
  // Whether it lists `other` among its dependencies.
  [[nodiscard]] bool needs(const Module& other) const;
  // Its own definition, or null.
  [[nodiscard]] void* find(const char* name) const;
  // Far quicker than going through the imports.
  [[nodiscard]] bool lacks_any(bool (*is_wanted)(const char* name)) const;

  template <class Visit>
  void for_each_import(Visit visit) const {
    for (const std::span<const ElfW(Rela)> table : {relocations(), call_relocations()}) {
      for (const ElfW(Rela) & relocation : table) {
        if (const auto import = import_of(relocation)) visit(*import);
      }
    }
  }
  void rebind(const Import& import, void* address) const;

  bool operator==(const Module& other) const { return segments_.data() == other.segments_.data(); }

 private:
  [[nodiscard]] std::uintptr_t entry(ElfW(Sxword) tag) const;
  // The linker relocates these entries where the dynamic section is writable.
  template <class T>
  [[nodiscard]] const T* table(ElfW(Sxword) tag) const {
    const std::uintptr_t address = entry(tag);
    return std::bit_cast<const T*>(address != 0 && address < bias_ ? address + bias_ : address);
  }
  [[nodiscard]] const ElfW(Phdr) * segment_at(const void* address, ElfW(Word) type) const;
  [[nodiscard]] std::span<const ElfW(Rela)> relocations() const;
  [[nodiscard]] std::span<const ElfW(Rela)> call_relocations() const;
  [[nodiscard]] std::optional<Import> import_of(const ElfW(Rela) & relocation) const;

  const char* path_;
  std::uintptr_t bias_;
  std::span<const ElfW(Phdr)> segments_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  const ElfW(Sym) * symbols_ = nullptr;
  const char* names_ = nullptr;
};

}  // namespace hpctrace::loader
