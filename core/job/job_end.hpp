// Seeing to it that a node's events reach the disk, for those who must wait for that.
#pragma once

#include <vector>

#include "core/job/trace_folder.hpp"

namespace hpctrace {

// Those with this beginning of a name in /proc.
std::vector<pid_t> processes_named(const char* prefix);
// The shm folder that a process drains. Empty unless it is a collector.
fs::path drained_by(pid_t process);

// Tells the collector that no further rank will join.
void expect_no_more_ranks(const ShmFolder& shm);
// For processes that are about to be killed with their collector. They record no more, and it takes them for ended.
void retire_processes(const ShmFolder& shm);
// Copies what the rings hold to the node's folder, which takes no collector.
void store_rings(const ShmFolder& shm);

// For a job that has ended on this node. Returns once the collector is gone, and says so if that makes no progress.
// Unless we are `patient`, the rings are then stored without it after a while, and the result is false.
enum class Patience : bool { limited, patient };
bool await_collector(const ShmFolder& shm, Patience patience);
// With its lock already open, which goes on being held while it finishes the trace.
bool await_collector(const ShmFolder& shm, Patience patience, const Descriptor& collector);

// Before the job is killed as a whole: has every node store all it has, and waits a while for that. If the job
// `finishes_itself`, that includes the finishing.
void end_on_all_nodes(const ShmFolder& shm, bool finishes_itself);
// What stands in the folder's checkpoint request then.
inline constexpr std::string_view last_checkpoint_request = "end";

}  // namespace hpctrace
