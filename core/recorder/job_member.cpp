#include "core/recorder/job_member.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/job/advice.hpp"
#include "core/job/collector_start.hpp"
#include "core/job/job_end.hpp"
#include "core/job/salvage.hpp"
#include "core/job/shepherd.hpp"
#include "core/job/world.hpp"
#include "core/recorder/recorder.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

ShmFolder::Entry enter_shm(const Settings& settings, const Launch& launch) {
  try {
    // Job names come round again, and a killed job may have left its shm folder.
    return ShmFolder::enter(settings.shm_dir, fmt::format("{} {}", launch.job, launch.daemon));
  } catch (const Error& error) {
    throw with_folder_advice(error, "set HPCTRACE_SHM_DIR or --shm-dir to a local folder that exists on every node.");
  }
}

// A launcher may have several daemons on one host, and each has a folder. A job that is over may have had our name.
bool is_at_work(const NodeFolder& node) {
  for (int waited = 0; waited < 200 && !node.is_sealed(); ++waited, usleep(5000)) {
    if (const auto shm = node.shm()) return has_running_process(*shm);
  }
  return false;
}

}  // namespace

JobMember::JobMember(Settings settings, const Launch& launch, Installation installation, Environment environment)
    : settings_(std::move(settings)),
      launch_(launch),
      wanted_(std::string()),
      installation_(std::move(installation)),
      environment_(std::move(environment)) {
  try {
    wanted_ = TraceFolder::candidate(settings_.output, 1);
    join();
  } catch (const std::exception& error) {
    // Or `hpctrace run` could only guess why nothing came.
    if (environment_.get(run_id_variable)) {
      write_all(try_open(wanted_.untraced_note(), O_WRONLY | O_CREAT | O_EXCL),
                fmt::format("rank {} on {} ran untraced: {}", launch_.rank, host_name(), error.what()));
    }
    throw;
  }
}

void JobMember::join() {
  ShmFolder::Entry entry = enter_shm(settings_, launch_);
  shm_ = std::move(entry.shm);
  const bool is_first = shm_->control().ready == 0;
  try {
    register_process();
    if (is_first) set_up_job();
    if (shm_->control().outside_limits) block().paused |= paused_by_limit;
    block().ready = format_version;
    shm_->announce_file();
    if (!ensure_collector(*shm_, installation_, environment_) && is_first) {
      const int reason = errno;
      throw Error(fmt::format("cannot start {}: {}. {}", installation_.collector().string(), describe_errno(reason),
                              reason == EAGAIN || reason == ENOMEM ? "Raise that limit." : "Install hpctrace again."));
    }
  } catch (...) {
    std::error_code ignored;
    if (is_first && !node().path().empty()) fs::remove_all(node().path(), ignored);
    if (is_first) shm_->remove();
    throw;
  }
}

void JobMember::set_up_job() {
  Control& control = shm_->control();
  control.clock = settings_.clock.value_or(best_clock());
  control.launcher = launch_.daemon;
  control.room_for_rings = free_bytes(settings_.shm_dir) / 4 * 3;  // The rest is for LTTng, and for MPI itself.
  control.started = read_nanoseconds(CLOCK_MONOTONIC);
  control.outside_limits = settings_.start_after.has_value();
  try {
    const NodeFolder claimed = claim_node_folder();
    if (claimed.path().native().size() >= control.node_folder.size())
      throw Error("the output folder's path is too long");
    claimed.path().native().copy(control.node_folder.data(), control.node_folder.size() - 1);
    write_file(claimed.shm_link(), shm_->path().native());
    if (!launch_.is_job_unnamed) claimed.mark_job(launch_.job);
  } catch (const std::exception& error) {
    throw with_folder_advice(error, "set HPCTRACE_OUTPUT to a folder that you can write to.");
  }
  control.ready = format_version;
}

NodeFolder JobMember::claim_node_folder() const {
  for (int number = 1, on_host = 1;;) {
    const std::string host = NodeFolder::name_for(host_name(), on_host);
    const TraceFolder folder = TraceFolder::candidate(settings_.output, number);
    // `hpctrace run` has claimed one folder, for the first job that its command starts.
    const std::string owner = number == 1 ? environment_.get(run_id_variable).value_or(launch_.job) : launch_.job;
    if (!folder.claim_node(owner, launch_.job, host)) {
      const NodeFolder taken = folder.node(host);
      on_host = folder.job() == launch_.job && fs::exists(taken.path()) && is_at_work(taken) ? on_host + 1 : 1;
      if (on_host == 1) ++number;
      continue;
    }
    // The folder that was taken may turn out to be this job's own.
    const bool may_rejoin = launch_.is_job_unnamed && launch_.ranks != 1 && !wanted_.has_result();
    if (number > 1 && settings_.output && !may_rejoin) {
      say(fmt::format("{} already holds a trace, which is kept. This job's goes to {}; set HPCTRACE_OUTPUT to choose.",
                      settings_.output->string(), folder.path().string()));
    }
    return folder.node(host);
  }
}

void JobMember::register_process() {
  const std::uint64_t id = random_id();
  const fs::path path = shm_->process_file(id);
  block_ = create_shared(path, sizeof(ProcessBlock));
  if (!block_) {
    throw Error(fmt::format("cannot get shared memory in {}: {}", settings_.shm_dir.string(), shm_failure(errno)));
  }
  block().id = id;
  block().rank = launch_.rank;
  // The mapping keeps the lock, so the program finds no descriptor of ours; a forked child does not get it.
  const Descriptor file = open_file(path, O_RDONLY);
  lock(file);
  life_sign_ = Mapping(file, Mapping::Access::read);
  madvise(life_sign_.data(), life_sign_.size(), MADV_DONTFORK);
}

bool JobMember::is_draining() noexcept {
  try {
    if (block().exited || shm_->control().closed) return false;
    return may_be_in_handler || ensure_collector(*shm_, installation_, environment_);
  } catch (const std::exception&) {
    return false;
  }
}

void JobMember::finish() try {
  const Descriptor collector = try_open(shm_->collector_lock(), O_RDONLY);
  block().exited = true;
  shm_->control().collector_wakeup.notify();
  if (!shm_->control().closed && !ensure_collector(*shm_, installation_, environment_)) return;
  // `hpctrace run`, a shepherd and some launchers wait for the collector. Without them, the node's last process must.
  const bool must_wait = launch_.launcher == nullptr
                             ? !is_locked(node().trace().owner())
                             : !launch_.launcher->waits_for_output && !has_shepherd() && !has_running_process(*shm_);
  if (must_wait) await_collector(*shm_, Patience::limited, collector);
} catch (const std::exception& error) {
  say(error.what());
}

void JobMember::prepare_abort() try {
  if (kills_stragglers(environment_)) end_on_all_nodes(*shm_, !environment_.get(run_id_variable) && !settings_.relay);
} catch (const std::exception& error) {
  say(error.what());
}

void JobMember::set_world(int rank, int size) {
  if (launch_.is_job_unnamed && size > 1) note_world(node(), wanted_, rank, size);
  if (size > 1 || (launch_.ranks <= 1 && launch_.rank == 0)) return;
  warn(fmt::format(
      "the launcher does not belong to the program's MPI: {} started several processes, and MPI made each a job of one "
      "rank. Use that MPI's own mpiexec, or srun --mpi=pmi2 for MPICH and --mpi=pmix for Open MPI.",
      launch_.launcher->name));
}

}  // namespace hpctrace
