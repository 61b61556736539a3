// Whose code is whose, by the names of libraries, files and functions.
#pragma once

#include <algorithm>
#include <string_view>

#include "trace/model/source_line.hpp"

namespace hpctrace {

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

Owner owner_of_library(std::string_view path);
// Of a function in one of the program's own binaries, or in Python.
Owner owner_of_source(const SourceLine& line);

// Whether it belongs to a library through which programs reach MPI or OpenMP. `binary` is empty for Python.
bool is_known_layer(const SourceLine& line, std::string_view binary);

}  // namespace hpctrace
