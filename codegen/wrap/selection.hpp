// Which of a header's functions a request wraps.
#pragma once

#include <map>

#include "codegen/header/header.hpp"
#include "codegen/wrap/request.hpp"

namespace hpctrace::wrap {

struct Selection {
  std::vector<generator::Function> wrapped;
  std::map<std::string, std::vector<std::string>> left_out;  // Names that match, by the reason.
};

// Throws Error if the header does not parse, or a glob or an output rule matches nothing.
Selection select_functions(const Request& request);

}  // namespace hpctrace::wrap
