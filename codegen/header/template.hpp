// Generated code comes from template files that read like their output.
#pragma once

#include <map>

#include "core/support/file.hpp"

namespace hpctrace::generator {

using Pieces = std::map<std::string, std::string>;

// Replaces each @name@. A piece of several lines keeps the indentation of its place.
std::string fill(const fs::path& template_file, const Pieces& pieces);

}  // namespace hpctrace::generator
