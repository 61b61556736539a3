#include <algorithm>

#include "core/events/gpu.hpp"

namespace hpctrace::gpu {

Call meaning_of(std::string_view function) {
  const auto has = [&function](std::string_view part) { return function.find(part) != std::string_view::npos; };
  if (function == "clFinish" || function == "clWaitForEvents" || function.starts_with("hsa_signal_wait_") ||
      function.starts_with("hsa_amd_signal_wait_"))
    return Call::sync;
  // CUDA's runtime and driver, HIP and Level Zero.
  const auto is_family = [&function](std::string_view prefix) {
    return function.starts_with(prefix) && function.size() > prefix.size() && function[prefix.size()] >= 'A' &&
           function[prefix.size()] <= 'Z';
  };
  if (std::ranges::none_of(std::array{"cuda", "__cuda", "cu", "hip", "ze"}, is_family) || has("Node"))
    return Call::other;
  if (has("Synchronize")) return Call::sync;
  if (has("Memcpy")) return has("Async") ? Call::launch : Call::sync;
  return has("Memset") || (has("Launch") && !has("HostFunc")) ? Call::launch : Call::other;
}

}  // namespace hpctrace::gpu
