// What the dynamic linker would load for a program. It is asked without running the program.
#pragma once

#include <set>

#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace::launch {

// The words of a command line that name programs.
std::set<fs::path> programs_among(const std::vector<std::string>& words);

// The shared libraries that it needs, itself or through others. None for a script or a static program.
std::vector<fs::path> libraries_of(const fs::path& program, const Environment& environment);

// The first whose file name begins with `prefix`.
std::optional<fs::path> find_library(const std::vector<fs::path>& libraries, std::string_view prefix);

// The symbols that other modules would take from `library`.
std::set<std::string> symbols_taken_from(const fs::path& library, const fs::path& program, Environment environment);

}  // namespace hpctrace::launch
