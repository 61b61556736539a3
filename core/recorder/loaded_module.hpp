// The executable and shared libraries of this process, as the dynamic linker mapped them.
#pragma once

#include <link.h>

#include <functional>
#include <string>

#include "core/recorder/thread_recorder.hpp"

#pragma GCC visibility push(default)
namespace hpctrace {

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

  // Offers the name of each function that the module imports. Its calls then go to what `replacement` returns,
  // unless that is null.
  void redirect_imports(const std::function<void*(std::string_view name)>& replacement) const;

 private:
  [[nodiscard]] std::uintptr_t dynamic_entry(ElfW(Sxword) tag) const;
  void overwrite(std::uintptr_t slot, void* value) const;

  std::string name_;
  std::uintptr_t bias_;
  std::span<const ElfW(Phdr)> segments_;
  AddressRange range_{.begin = UINTPTR_MAX, .end = 0};
};

std::vector<LoadedModule> loaded_modules();
// Whether the file name of any module begins with `library`.
bool is_loaded(std::string_view library);

}  // namespace hpctrace
#pragma GCC visibility pop
