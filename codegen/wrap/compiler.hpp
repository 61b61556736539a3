// From generated C to a plug-in, with the user's own compiler.
#pragma once

#include "codegen/wrap/request.hpp"

namespace hpctrace::wrap {

// The plug-in appears whole or not at all. Throws Error after the compiler's messages.
void build_plugin(const Request& request, const std::string& source);

}  // namespace hpctrace::wrap
