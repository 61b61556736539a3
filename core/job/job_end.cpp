#include "core/job/job_end.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "core/job/checkpoint.hpp"
#include "core/job/salvage.hpp"
#include "core/job/shepherd.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

NodeFolder node_of(const ShmFolder& shm) { return NodeFolder(shm.control().node_folder.data()); }

std::string describe_stall(const ShmFolder& shm) {
  for (const pid_t pid : processes_named("hpctrace-coll")) {
    if (drained_by(pid) != shm.path() || !ProcessState(pid).is_stopped()) continue;
    return fmt::format("waiting for the collector on {}, which is stopped. 'kill -CONT {}' resumes it.", host_name(),
                       pid);
  }
  return fmt::format("waiting for the collector on {}, which does not respond. The file system of {} may be stalled.",
                     host_name(), node_of(shm).trace().path().string());
}

}  // namespace

std::vector<pid_t> processes_named(const char* prefix) {
  std::vector<pid_t> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto pid = parse_number<pid_t>(entry.path().filename().native());
    if (!pid) continue;
    if (const ProcessState state(*pid); state.is_alive() && state.is_named(prefix)) found.push_back(*pid);
  }
  return found;
}

fs::path drained_by(pid_t process) {
  const std::vector<std::string> words = command_line_of(process);
  return words.size() == 3 && words[1] == "collect" ? words[2] : "";
}

void expect_no_more_ranks(const ShmFolder& shm) { std::atomic_ref(shm.control().launcher) = 0; }

void retire_processes(const ShmFolder& shm) {
  for (const fs::path& file : shm.process_files()) {
    const Mapping memory = open_shared(file);
    if (auto* block = memory.as<ProcessBlock>(); block != nullptr && is_locked(file)) {
      block->paused |= paused_for_good;
      block->exited = true;
    }
  }
  expect_no_more_ranks(shm);
  shm.control().collector_wakeup.notify();
}

void store_rings(const ShmFolder& shm) {
  const std::string packets = salvage(shm, Depth::unstored);
  if (!shm.control().closed) replace_file(node_of(shm).checkpoint(), packets);
}

bool await_collector(const ShmFolder& shm, Patience patience) {
  return await_collector(shm, patience, try_open(shm.collector_lock(), O_RDONLY));
}

bool await_collector(const ShmFolder& shm, Patience patience, const Descriptor& collector) {
  const Control& control = shm.control();
  const Clock::time_point start = Clock::now();
  Clock::time_point last_progress = start;
  bool has_spoken = false;
  for (Ticks seen = control.last_seen; collector && !try_lock(collector); usleep(2000)) {
    const Clock::time_point now = Clock::now();
    // A rank that has not come by now may be waiting for this one to end.
    if (patience == Patience::limited && now - start > 2s) expect_no_more_ranks(shm);
    if (control.closed || std::exchange(seen, control.last_seen) != seen) last_progress = now;
    if (now - last_progress > 3s && !std::exchange(has_spoken, true)) {
      say(describe_stall(shm) + (patience == Patience::patient ? " Ctrl-C leaves the trace to it." : ""));
    }
    if (patience == Patience::limited && now - last_progress > 15s) {
      store_rings(shm);
      say("gave up on the collector, and stored its events. Next: hpctrace finish " +
          shell_word(node_of(shm).trace().path().native()));
      return false;
    }
  }
  return true;
}

void end_on_all_nodes(const ShmFolder& shm, bool finishes_itself) {
  const TraceFolder folder = node_of(shm).trace();
  retire_processes(shm);
  if (folder.nodes().size() > 1) replace_file(folder.checkpoint_request(), last_checkpoint_request);
  await_collector(shm, Patience::limited);
  const auto is_done = [&] {
    return finishes_itself ? folder.has_result() : std::ranges::all_of(folder.nodes(), &NodeFolder::is_sealed);
  };
  for (const auto deadline = Clock::now() + 10s; !is_done() && Clock::now() < deadline;) usleep(20'000);
  usleep(100'000);  // For the last node to clear up.
}

}  // namespace hpctrace
