#pragma once

#include <span>
#include <string>

#include "trace/model/source_line.hpp"

namespace hpctrace::output {

// "main (a.c:50) > step (a.c:30) > halo (halo.c:31)". A very long one loses its middle.
std::string path_text(std::span<const SourceLine> frames);

}  // namespace hpctrace::output
