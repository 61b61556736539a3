// The one place where commands are registered.
#pragma once

#include "cli/command.hpp"

namespace hpctrace::cli {

Command run_command();
Command report_command();
Command where_command();
Command finish_command();
Command relay_command();
Command wrap_command();
Command doctor_command();
Command export_command();

inline std::vector<Command> all_commands() {
  return {
      run_command(),    report_command(), export_command(), where_command(),
      finish_command(), relay_command(),  wrap_command(),   doctor_command(),
  };
}

}  // namespace hpctrace::cli
