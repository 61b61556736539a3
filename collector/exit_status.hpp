// How a process that is not our child has ended.
#pragma once

#include <optional>

#include "core/support/file.hpp"

namespace hpctrace {

class ExitStatus {
 public:
  // While the process lives.
  explicit ExitStatus(pid_t pid);

  // As wait() gives it, once the process has ended. Before Linux 6.15 it is known only until the parent has waited.
  [[nodiscard]] std::optional<int> read() const;

 private:
  pid_t pid_;
  Descriptor pidfd_;
};

}  // namespace hpctrace
