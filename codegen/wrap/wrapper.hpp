// Works out one function's wrapper, as the pieces of code that templates/wrapper.in asks for.
#pragma once

#include "codegen/header/header.hpp"
#include "codegen/header/template.hpp"
#include "codegen/wrap/request.hpp"

namespace hpctrace::wrap {

struct Wrapper {
  generator::Pieces pieces;
  bool lacks_fields = false;  // Some found no room in the event, or have a type that no field can hold.
};

Wrapper plan_wrapper(const generator::Function& function, const Request& request);

}  // namespace hpctrace::wrap
