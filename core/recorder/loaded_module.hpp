// The executable and shared libraries of this process, as the dynamic linker mapped them.
#pragma once

#include <link.h>

#include <functional>
#include <optional>
#include <string>

#include "core/recorder/thread_recorder.hpp"

#pragma GCC visibility push(default)
namespace hpctrace {

// A function that a module calls through its global offset table.
struct Import {
  std::string_view name;
  std::uintptr_t slot;
  std::size_t symbol;
  bool is_only_called;  // Else the slot may also give the function's address.

  // Until the first call, that of a lazily bound import lies in the module itself.
  [[nodiscard]] std::uintptr_t target() const { return *std::bit_cast<const volatile std::uintptr_t*>(slot); }
};

class LoadedModule {
 public:
  explicit LoadedModule(const dl_phdr_info& info);

  // As it was asked for; empty for the executable.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view file_name() const;
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::uintptr_t bias() const { return bias_; }
  [[nodiscard]] AddressRange range() const { return range_; }
  // In hexadecimal; empty if it has none.
  [[nodiscard]] std::string build_id() const;
  [[nodiscard]] bool has_constant(std::string_view bytes) const;

  // The libraries that it was linked with, and whether it is the one of such a name.
  [[nodiscard]] std::vector<std::string_view> needed() const;
  [[nodiscard]] bool answers_to(std::string_view library) const;

  // The function that the dynamic linker would take from this module for an import of this name and version.
  [[nodiscard]] std::optional<AddressRange> definition(std::string_view name, std::string_view version = {}) const;
  [[nodiscard]] bool defines_version(std::string_view version) const;
  // Those whose name begins with one of the prefixes.
  [[nodiscard]] std::vector<Import> imports(std::initializer_list<std::string_view> prefixes = {""}) const;
  // Empty if it asks for none.
  [[nodiscard]] std::string_view version_of(const Import& import) const;
  void redirect(const Import& import, void* function) const;
  // Offers the name of each function that the module imports. Its calls then go to what `replacement` returns,
  // unless that is null.
  void redirect_imports(const std::function<void*(std::string_view name)>& replacement) const;

 private:
  [[nodiscard]] std::uintptr_t dynamic_entry(ElfW(Sxword) tag) const;
  template <class T>
  [[nodiscard]] const T* table(ElfW(Sxword) tag) const;
  [[nodiscard]] std::vector<std::size_t> symbols_named(std::string_view name) const;
  [[nodiscard]] std::string_view defined_version(unsigned index) const;

  std::string name_;
  std::uintptr_t bias_;
  std::span<const ElfW(Phdr)> segments_;
  std::span<const ElfW(Dyn)> dynamic_;
  AddressRange range_{.begin = UINTPTR_MAX, .end = 0};
};

std::vector<LoadedModule> loaded_modules();
// Null if it lies in none of them.
const LoadedModule* module_at(std::uintptr_t address, std::span<const LoadedModule> modules);
// Whether the file name of any module begins with `library`.
bool is_loaded(std::string_view library);

}  // namespace hpctrace
#pragma GCC visibility pop
