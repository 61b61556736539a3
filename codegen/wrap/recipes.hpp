// Ready requests for the GPU runtimes.
#pragma once

#include "codegen/wrap/request.hpp"

namespace hpctrace::wrap {

// If the request's header is the name of a recipe, fills in what the user has not given.
bool apply_recipe(Request& request);

}  // namespace hpctrace::wrap
