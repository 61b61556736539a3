#include "collector/sinks/lttng_trial.hpp"

#include <unistd.h>

#include "collector/sinks/lttng_sink.hpp"
#include "core/ring/ring_reader.hpp"

namespace hpctrace {

std::string try_lttng(const Installation& installation, const fs::path& shm_dir) {
  std::string folder = shm_dir / "hpctrace-trial-XXXXXX";
  std::string outcome = "ok";
  try {
    if (mkdtemp(folder.data()) == nullptr) fail_on("create a folder in", shm_dir);
    const std::string packet = end_of_stream({}, 0, 0, ClockKind::monotonic);
    LttngSink sink(installation, fs::path(folder) / "home", fs::path(folder) / "output");
    while (!sink.try_start()) usleep(1000);
    sink.send(packet);
    while (sink.confirm_stored() == 0) usleep(1000);
  } catch (const std::exception& error) {
    outcome = error.what();
  }
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  return outcome;
}

}  // namespace hpctrace
