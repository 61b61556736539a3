#include "core/recorder/shm_transport.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

#include "core/job/collector_start.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t definitions_size = std::size_t{1} << 20;
constexpr const char* memory_advice = "Free some, or set HPCTRACE_SHM_DIR to another local folder.";

ShmFolder::Entry enter_shm(const Settings& settings, const Launch& launch) {
  try {
    // Job names come round again, and a killed job may have left its shm folder.
    return ShmFolder::enter(settings.shm_dir, fmt::format("{} {}", launch.job, launch.daemon));
  } catch (const Error& error) {
    throw Error(fmt::format("{}. Set HPCTRACE_SHM_DIR to a local folder with free space.", error.what()));
  }
}

}  // namespace

ShmTransport::ShmTransport(Settings settings, const Launch& launch, Installation installation, Environment environment)
    : settings_(std::move(settings)), installation_(std::move(installation)), environment_(std::move(environment)) {
  ShmFolder::Entry entry = enter_shm(settings_, launch);
  shm_ = std::move(entry.shm);
  const bool is_first = shm_->control().ready == 0;
  try {
    register_process(launch.rank);
    if (is_first) set_up_job(launch);
    if (shm_->control().outside_limits) block().paused |= paused_by_limit;
    block().ready = format_version;
    announce_file();
    if (!ensure_collector(*shm_, installation_, environment_) && is_first) {
      throw Error(fmt::format("cannot start {}. Install hpctrace again.", installation_.collector().string()));
    }
  } catch (...) {
    if (is_first) shm_->remove();
    throw;
  }
}

void ShmTransport::set_up_job(const Launch& launch) {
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

fs::path ShmTransport::claim_node_folder(const Launch& launch) const {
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

void ShmTransport::register_process(int rank) {
  const std::uint64_t id = random_id();
  const fs::path path = shm_->process_file(id);
  block_ = create_shared(path, sizeof(ProcessBlock));
  if (!block_) {
    throw Error(fmt::format("cannot get shared memory in {}: {}. {}", settings_.shm_dir.string(), describe_errno(errno),
                            memory_advice));
  }
  block().id = id;
  block().rank = rank;
  // The mapping keeps the lock, so the program finds no descriptor of ours; a forked child does not get it.
  const Descriptor file = open_file(path, O_RDONLY);
  lock(file);
  life_sign_ = Mapping(file, Mapping::Access::read);
  madvise(life_sign_.data(), life_sign_.size(), MADV_DONTFORK);
}

std::size_t ShmTransport::ring_size(std::uint32_t thread, std::uint32_t earlier_rings) const {
  const bool is_definitions = thread == definitions_thread;
  const std::size_t room = free_bytes(settings_.shm_dir);
  if (!is_definitions && settings_.flight_recorder && *settings_.flight_recorder < room / 2) {
    return *settings_.flight_recorder + Ring::header_size;
  }
  // Each ring takes a small share of what is left, so that hundreds of threads fit a container's 64 MB.
  // Threads that start together all see the same free space, so what is left is also worked out from their number.
  constexpr std::size_t shares = 96;
  const double left = static_cast<double>(shm_->control().room_for_rings) * std::pow(1 - 1.0 / shares, earlier_rings);
  const std::size_t share =
      std::min(room, static_cast<std::size_t>(left)) / shares / Ring::min_slot_size * Ring::min_slot_size;
  const std::size_t wanted =
      is_definitions ? definitions_size : settings_.flight_recorder.value_or(settings_.buffer_size);
  return std::max(std::min(wanted, share) + Ring::header_size, Ring::min_size);
}

StreamStorage ShmTransport::open_stream(std::uint32_t thread) {
  const bool is_definitions = thread == definitions_thread;
  const StreamId stream{.process = block().id, .rank = block().rank, .thread = thread};
  StreamStorage storage;
  storage.memory = create_shared(shm_->ring_file(stream), ring_size(thread, shm_->control().rings++));
  if (storage.memory) {
    storage.ring = Ring::create({storage.memory.data(), storage.memory.size()}, stream,
                                settings_.flight_recorder && !is_definitions);
    storage.dropped = &storage.ring.header().dropped;
    announce_file();
  } else {
    const std::string message = fmt::format("{} has no room for a thread's buffer ({}), so its events are lost. {}",
                                            settings_.shm_dir.string(), describe_errno(errno), memory_advice);
    if (is_new_warning(message)) say(message);
    --shm_->control().rings;
    auto& counters = block().dropped_without_ring;
    storage.dropped = &counters.at(std::min<std::size_t>(thread, counters.size() - 1));
  }
  if (!is_definitions) ++block().threads;
  return storage;
}

// The writers keep the size limit themselves: the collector may be many megabytes behind.
void ShmTransport::count_packet(std::uint64_t bytes, std::uint64_t events) noexcept {
  if (!settings_.max_size || settings_.flight_recorder) return;
  // What finishing adds to a record: its common fields, its label and the arguments that did not change.
  constexpr std::uint64_t growth_per_event = 32;
  const std::uint64_t finished_size = bytes + growth_per_event * events;
  Control& control = shm_->control();
  const std::uint64_t in_open_packets = finished_size * control.rings;
  if ((control.expected_size += finished_size) + in_open_packets < *settings_.max_size) return;
  block().paused |= paused_for_good;
  control.is_at_size_limit = true;
  ask_for_draining();
}

void ShmTransport::announce_file() noexcept {
  ++shm_->control().files_added;
  ask_for_draining();
}

bool ShmTransport::is_draining() noexcept {
  try {
    return !block().exited && !shm_->control().closed && ensure_collector(*shm_, installation_, environment_);
  } catch (const std::exception&) {
    return false;
  }
}

void ShmTransport::finish() {
  block().exited = true;
  ask_for_draining();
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

}  // namespace hpctrace
