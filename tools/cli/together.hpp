// For the commands that a launcher's processes carry out together.
#pragma once

#include "tools/cli/command.hpp"
#include "tools/team/processes.hpp"

namespace hpctrace::cli {

inline Option alone_option() {
  return {"alone", "", "Under a launcher, do not share the work with its other processes"};
}

template <void (*work)(const Arguments&, team::Team&)>
int together(const Arguments& arguments) {
  const auto company = arguments.has("alone") ? team::Company::alone : team::Company::launched;
  const auto own_part = [&](team::Team& processes) { work(arguments, processes); };
  return team::with_processes(Installation::of_command(), company, own_part) ? 0 : error_status;
}

}  // namespace hpctrace::cli
