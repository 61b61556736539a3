// A command that sets LD_PRELOAD anew takes hpctrace out of the programs that it starts.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hpctrace::launch {

struct PreloadOverwrite {
  std::string place;
  std::string advice;
};

// Looks in the command's words, and in the scripts that they name.
std::optional<PreloadOverwrite> find_preload_overwrite(const std::vector<std::string>& command);

}  // namespace hpctrace::launch
