#pragma once

#include "trace/ctf/layout.hpp"

namespace hpctrace::ctf {

// layout.hpp, in the language that babeltrace2 and Trace Compass read.
std::string tsdl(const Contents& contents, const trace::Catalog& catalog);

}  // namespace hpctrace::ctf
