// The one place where commands are registered.
#pragma once

#include "tools/cli/command.hpp"

namespace hpctrace::cli {

Command run_command();
Command report_command();
Command where_command();
Command finish_command();
Command wrap_command();
Command doctor_command();
#ifdef HPCTRACE_EXPORT
Command export_command();
#endif

inline std::vector<Command> all_commands() {
  return {
      run_command(),    report_command(),
#ifdef HPCTRACE_EXPORT
      export_command(),
#endif
      where_command(),  finish_command(), wrap_command(), doctor_command(),
  };
}

}  // namespace hpctrace::cli
