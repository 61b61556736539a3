#include "core/recorder/job_member.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/job/collector_start.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

ShmFolder::Entry enter_shm(const Settings& settings, const Launch& launch) {
  try {
    // Job names come round again, and a killed job may have left its shm folder.
    return ShmFolder::enter(settings.shm_dir, fmt::format("{} {}", launch.job, launch.daemon));
  } catch (const Error& error) {
    throw Error(fmt::format("{}. Set HPCTRACE_SHM_DIR to a local folder with free space.", error.what()));
  }
}

}  // namespace

JobMember::JobMember(Settings settings, const Launch& launch, Installation installation, Environment environment)
    : settings_(std::move(settings)), installation_(std::move(installation)), environment_(std::move(environment)) {
  ShmFolder::Entry entry = enter_shm(settings_, launch);
  shm_ = std::move(entry.shm);
  const bool is_first = shm_->control().ready == 0;
  try {
    register_process(launch.rank);
    if (is_first) set_up_job(launch);
    if (shm_->control().outside_limits) block().paused |= paused_by_limit;
    block().ready = format_version;
    shm_->announce_file();
    if (!ensure_collector(*shm_, installation_, environment_) && is_first) {
      throw Error(fmt::format("cannot start {}. Install hpctrace again.", installation_.collector().string()));
    }
  } catch (...) {
    if (is_first) shm_->remove();
    throw;
  }
}

void JobMember::set_up_job(const Launch& launch) {
  Control& control = shm_->control();
  control.clock = settings_.clock.value_or(best_clock());
  control.launcher = launch.daemon;
  control.room_for_rings = free_bytes(settings_.shm_dir) / 4 * 3;  // The rest is for LTTng, and for MPI itself.
  control.started = read_nanoseconds(CLOCK_MONOTONIC);
  control.outside_limits = settings_.start_after.has_value();
  try {
    const NodeFolder node(claim_node_folder(launch));
    write_file(node.shm_link(), shm_->path().native());
    node.path().native().copy(control.node_folder.data(), control.node_folder.size() - 1);
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}. Set HPCTRACE_OUTPUT to a folder that you can write to.", error.what()));
  }
  control.ready = format_version;
}

fs::path JobMember::claim_node_folder(const Launch& launch) const {
  const std::string host = host_name();
  for (int number = 1;; ++number) {
    const TraceFolder folder = TraceFolder::candidate(settings_.output, number);
    // `hpctrace run` has claimed one folder, for the first job that its command starts.
    const std::string owner = number == 1 ? environment_.get(run_id_variable).value_or(launch.job) : launch.job;
    if (!folder.claim_node(owner, launch.job, host)) continue;
    if (number > 1 && settings_.output) {
      say(fmt::format("{} already holds a trace, which is kept. This job's goes to {}; set HPCTRACE_OUTPUT to choose.",
                      settings_.output->string(), folder.path().string()));
    }
    return folder.node(host).path();
  }
}

void JobMember::register_process(int rank) {
  const std::uint64_t id = random_id();
  const fs::path path = shm_->process_file(id);
  block_ = create_shared(path, sizeof(ProcessBlock));
  if (!block_) {
    throw Error(fmt::format("cannot get shared memory in {}: {}", settings_.shm_dir.string(), shm_failure(errno)));
  }
  block().id = id;
  block().rank = rank;
  // The mapping keeps the lock, so the program finds no descriptor of ours; a forked child does not get it.
  const Descriptor file = open_file(path, O_RDONLY);
  lock(file);
  life_sign_ = Mapping(file, Mapping::Access::read);
  madvise(life_sign_.data(), life_sign_.size(), MADV_DONTFORK);
}

bool JobMember::is_draining() noexcept {
  try {
    return !block().exited && !shm_->control().closed && ensure_collector(*shm_, installation_, environment_);
  } catch (const std::exception&) {
    return false;
  }
}

void JobMember::finish() {
  block().exited = true;
  shm_->control().collector_wakeup.notify();
  const auto revive = [this] {
    return !shm_->control().closed && ensure_collector(*shm_, installation_, environment_);
  };
  const Descriptor collector = try_open(shm_->collector_lock(), O_RDONLY);
  // A launcher and `hpctrace run` wait for the collector. A shell does not, so without them the process must.
  const TraceFolder folder = NodeFolder(shm_->control().node_folder.data()).trace();
  const bool must_wait = shm_->control().launcher == 0 && !is_locked(folder.owner());
  if (!revive() || !must_wait) return;
  lock(collector);
}

void JobMember::set_world(int /*rank*/, int /*size*/) {}

}  // namespace hpctrace
