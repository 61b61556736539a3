#pragma once

#include <fcntl.h>

#include "core/job/trace_folder.hpp"
#include "core/support/text.hpp"

namespace hpctrace {

// Tells the user now, and every later reader of the trace.
inline void tell(const NodeFolder& node, const std::string& message) {
  say(message);
  write_all(try_open(node.notes(), O_WRONLY | O_CREAT | O_APPEND), message + "\n");
}

}  // namespace hpctrace
