#include "cli/launch/after_job.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/launch/foreground.hpp"
#include "core/job/checkpoint.hpp"
#include "core/job/job_end.hpp"
#include "core/job/salvage.hpp"
#include "core/job/shepherd.hpp"
#include "core/job/world.hpp"
#include "core/support/child.hpp"
#include "core/support/installation.hpp"
#include "core/support/text.hpp"

namespace hpctrace::launch {
namespace {

void await_if_local(const NodeFolder& node) {
  const auto shm = node.shm();
  if (!shm) return;
  constexpr int patience = 300;  // Hundredths of a second. Killed ranks may outlive their launcher by a moment.
  for (int waited = 0; has_running_process(*shm); ++waited) {
    if (waited == patience)
      say("waiting for traced processes that outlive the command. Ctrl-C leaves the trace to them.");
    usleep(10'000);
  }
  await_collector(*shm, Patience::patient);
}

// SIGKILL to a whole step leaves the rings in shared memory, where another step of the same job finds them.
void rescue_killed_step(const TraceFolder& folder, Environment environment) {
  const auto nodes = environment.get("SLURM_JOB_NUM_NODES");
  if (!nodes || environment.get("HPCTRACE_RELAY") || !find_program("srun")) return;
  wait_for_other_nodes(folder);
  if (std::ranges::all_of(folder.nodes(), [](const NodeFolder& node) { return node.is_sealed() || node.shm(); }))
    return;
  say("the job's collectors were killed with it. One more step fetches their events.");
  environment.unset("LD_PRELOAD");
  environment.set("SLURM_OVERLAP", "1");  // Older versions refuse the option.
  run_in_foreground(
      {"srun", "--quiet", "--mpi=none", "--input=none", "--immediate=20", "--nodes=" + *nodes, "--ntasks=" + *nodes,
       "--ntasks-per-node=1", "--cpus-per-task=1", Installation::of_command().part(shepherd_program), folder.path()},
      environment);
}

}  // namespace

void await_all_nodes(const TraceFolder& folder, const Environment& environment) {
  const std::vector<NodeFolder> own = folder.nodes();
  if (own.empty()) return;
  for (const NodeFolder& node : own) await_if_local(node);
  for (const NodeFolder& node : nodes_of_world(own.front())) {
    if (node.trace().path() == folder.path()) continue;
    await_if_local(node);
    wait_for_other_nodes(node.trace());
    move_node(node, folder);
  }
  rescue_killed_step(folder, environment);
}

}  // namespace hpctrace::launch
