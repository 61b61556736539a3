#include "trace/raw/job_state.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "core/job/salvage.hpp"

namespace hpctrace {

bool is_job_running(const TraceFolder& folder) {
  return std::ranges::any_of(folder.nodes(), [](const NodeFolder& node) {
    const auto shm = node.shm();
    return shm && has_running_process(*shm);
  });
}

void wait_for_collector(const TraceFolder& folder) {
  // The collector removes its shm folder before it finishes the trace, so this never waits for our own process.
  for (const NodeFolder& node : folder.nodes()) {
    for (auto shm = node.shm(); shm && is_locked(shm->collector_lock()) && !has_running_process(*shm);) {
      usleep(2000);
    }
  }
}

Descriptor hold_folder(const TraceFolder& folder) {
  Descriptor handle = try_open(folder.path(), O_RDONLY | O_DIRECTORY);
  lock(handle);
  return handle;
}

}  // namespace hpctrace
