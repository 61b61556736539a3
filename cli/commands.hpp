// The one place where commands are registered.
#pragma once

#include "cli/command.hpp"

// In the order of --help. Each names the function that its own file, cli/NAME.cpp, defines.
#define HPCTRACE_COMMANDS(X) \
  X(run_command)             \
  X(report_command)          \
  X(view_command)            \
  X(compare_command)         \
  X(export_command)          \
  X(where_command)           \
  X(finish_command)          \
  X(pack_command)            \
  X(relay_command)           \
  X(wrap_command)            \
  X(doctor_command)

namespace hpctrace::cli {

#define HPCTRACE_DECLARE(function) Command function();
HPCTRACE_COMMANDS(HPCTRACE_DECLARE)
#undef HPCTRACE_DECLARE

}  // namespace hpctrace::cli
