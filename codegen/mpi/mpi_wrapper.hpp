// Works out one MPI function's wrapper, as the pieces of code that pmpi/templates/ ask for.
#pragma once

#include "codegen/header/header.hpp"
#include "codegen/header/template.hpp"

namespace hpctrace::generator {

struct Wrapper {
  bool is_poll = false;
  Pieces pieces;
};

// `index` is the function's place in the back end's table.
Wrapper plan_wrapper(const Function& function, std::size_t index);

}  // namespace hpctrace::generator
