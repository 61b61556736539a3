// A binary's file and its debug information, wherever that lies and however it is compressed.
#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>

#include "core/support/file.hpp"

namespace hpctrace {

enum class DebugSearch : bool {
  // Only in /usr/lib/debug, by build id.
  installed,
  // Also by the binary's debug link, and from the servers in DEBUGINFOD_URLS.
  everywhere
};

class DebugFiles {
 public:
  DebugFiles(const std::string& path, std::optional<std::string_view> build_id, DebugSearch search);

  // Null if the file is gone, or has another build id.
  [[nodiscard]] Dwfl_Module* module() const { return module_; }
  [[nodiscard]] Elf* elf() const { return elf_; }
  // Null if there is none. It is read at the first call.
  Dwarf* dwarf();

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_ = nullptr;
  Elf* elf_ = nullptr;
  Descriptor expanded_;
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> expanded_dwarf_;
  std::optional<Dwarf*> dwarf_;
};

}  // namespace hpctrace
