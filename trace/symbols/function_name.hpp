// From a linker's symbol to the name that the function has in its source.
#pragma once

#include <string>
#include <string_view>

namespace hpctrace {

struct FunctionName {
  // With its class and namespaces, and without parameters or template arguments. A clone or an outlined OpenMP body
  // has its function's, and a lambda is "parent::{lambda}". Empty if the symbol does not tell.
  std::string text;
  bool is_outlined = false;
  bool takes_code = false;  // A lambda, or a pointer to a function.
};

inline constexpr std::string_view lambda_name = "{lambda}";

// Only Fortran's "solve_" loses its underscore.
FunctionName name_of_symbol(std::string_view symbol, bool may_be_fortran);

}  // namespace hpctrace
