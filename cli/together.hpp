// For the commands that a launcher's processes carry out together.
#pragma once

#include "cli/command.hpp"
#include "trace/workers/processes.hpp"

namespace hpctrace::cli {

inline Option alone_option() {
  return {"alone", "", "Under a launcher, do not share the work with its other processes"};
}

template <void (*work)(const Arguments&, trace::Workers&)>
int together(const Arguments& arguments) {
  const auto own_part = [&](trace::Workers& processes) { work(arguments, processes); };
  return trace::with_processes(Installation::of_command(), arguments.has("alone"), own_part) ? 0 : error_status;
}

}  // namespace hpctrace::cli
