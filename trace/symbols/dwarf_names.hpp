// What DWARF says of a function, whether inlined or not.
#pragma once

#include <elfutils/libdw.h>

#include "trace/symbols/function_name.hpp"

namespace hpctrace {

// The same as its symbol gives.
FunctionName name_of_entry(Dwarf_Die function);

}  // namespace hpctrace
