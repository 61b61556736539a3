#include "collector/collector.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/job/launcher.hpp"
#include "core/job/salvage.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

// Threads wake us when they need us. Each other waking takes a core from the program, so they are rare.
constexpr auto idle_sleep = 100ms;
constexpr auto watching_sleep = 20ms;
constexpr auto starting_sleep = 5ms;
constexpr auto storing_sleep = 1ms;

}  // namespace

Collector::Collector(const ShmFolder& shm, const NodeFolder& node, const Settings& settings,
                     const Installation& installation, RelayLink* relay)
    : shm_(shm),
      clock_(shm.control().clock),
      store_(settings.store == Store::summary ? summary::open_store(node, relay)
                                              : PacketStore(shm, node, settings, installation, relay)),
      watch_(shm, node, settings, installation),
      checkpoints_(shm, node),
      backup_(shm) {
  if (settings.store == Store::summary) summariser_.emplace(shm, node, store_);
}

std::size_t Collector::run() {
  Futex& wakeup = shm_.control().collector_wakeup;
  for (auto next_look = std::chrono::steady_clock::now();;) {
    const std::uint32_t seen = wakeup.value();
    find_new_files();
    const auto now = std::chrono::steady_clock::now();
    const bool has_exited = std::ranges::any_of(
        processes_, [](const auto& entry) { return !entry.second.ended && entry.second.block().exited; });
    const bool is_time_to_look = now >= next_look;
    if (is_time_to_look || has_exited) {
      next_look = now + watching_sleep;
      shm_.control().last_seen = read_ticks(clock_);
      backup_.restore_if_removed();
      notice_ended_processes();
      checkpoints_.store_if_due();
    }
    watch();
    if (drain()) continue;
    if (streams_.empty() && job_has_ended()) break;
    wakeup.wait(seen, sleep_time());
  }
  store_.seal();
  shm_.remove();
  return ranks_seen_.size();
}

bool Collector::has_writers() const {
  return !std::ranges::all_of(streams_, [](const auto& entry) { return entry.second.reader.is_closed(); });
}

// Nothing wakes us when LTTng has stored a packet.
std::chrono::microseconds Collector::sleep_time() const {
  const auto needs_room = [](const auto& entry) {
    return entry.second.reader.is_closed() || entry.second.reader.is_half_full();
  };
  if (store_.is_starting()) return starting_sleep;
  if (store_.is_busy() && (!has_writers() || store_.is_handing_over() || std::ranges::any_of(streams_, needs_room)))
    return storing_sleep;
  return has_writers() && !watch_.has_deadlines() ? idle_sleep : watching_sleep;
}

void Collector::find_new_files() {
  const std::uint32_t added = shm_.control().files_added;
  if (std::exchange(files_seen_, added) == added) return;
  // Rings first: the process of each ring found is then sure to be found too.
  for (const fs::path& file : shm_.ring_files()) {
    if (streams_.contains(file)) continue;
    Descriptor descriptor = try_open(file, O_RDWR);
    Mapping memory(descriptor, Mapping::Access::write);
    const Ring ring = Ring::attach({memory.data(), memory.size()});
    if (!ring) continue;
    if (!ring.header().retired) allocate(descriptor, memory.size());  // Its thread has claimed only the start.
    backup_.hold_if_cheap(file, std::move(descriptor));
    streams_.emplace(file, Stream{std::move(memory), ring, RingReader(ring, clock_)});
  }
  for (const fs::path& file : shm_.process_files()) {
    Descriptor descriptor = try_open(file, O_RDWR);
    Mapping memory(descriptor, Mapping::Access::write);
    const auto* block = memory.as<ProcessBlock>();
    if (block == nullptr || block->ready != format_version) continue;
    ranks_seen_.insert(block->rank);
    if (processes_.try_emplace(block->id, Process{file, std::move(memory)}).second)
      backup_.hold(file, std::move(descriptor));
  }
}

void Collector::notice_ended_processes() {
  std::vector<Process*> ended;
  for (auto& [id, process] : processes_) {
    if (process.ended) continue;
    if (!process.exit_status && process.block().pid != 0) process.exit_status.emplace(process.block().pid);
    if (process.block().exited || !backup_.is_locked(process.file)) ended.push_back(&process);
  }
  if (ended.empty()) return;
  // One may have died between making a ring and announcing it.
  files_seen_.reset();
  find_new_files();
  for (Process* process : ended) {
    process->ended = true;
    if (process->exit_status && !process->block().exited) process->status = process->exit_status->read().value_or(0);
    process->exit_status.reset();
    backup_.let_go(process->file);
    store_.put_aside(ends_of_ringless_streams(process->block(), clock_));
  }
}

bool Collector::drain() {
  bool moved = store_.settle(has_writers());
  for (auto entry = streams_.begin(); entry != streams_.end();) {
    RingReader& reader = entry->second.reader;
    const auto process = processes_.find(reader.process());
    if (process == processes_.end() || reader.writer_retired()) {
      reader.close();
    } else if (process->second.ended) {
      reader.close({process->second.block().threads, process->second.status});
    }
    if (summariser_)
      summariser_->offer(entry->second.ring, reader, process == processes_.end() || process->second.ended);
    // A few packets from each ring in turn, so that no thread starves.
    for (int turn = 0; turn < 4 && !summariser_ && reader.has_packet() && store_.accepts(reader); ++turn) {
      store_.put(reader.take(), reader);
      moved = true;
    }
    if (!reader.is_drained()) {
      ++entry;
      continue;
    }
    std::error_code ignored;
    fs::remove(entry->first, ignored);
    backup_.let_go(entry->first);
    --shm_.control().rings;
    entry = streams_.erase(entry);
  }
  return (summariser_ && summariser_->fold()) || moved;
}

void Collector::watch() {
  std::uint64_t activity = 0;
  if (watch_.watches_for_hang()) {
    for (const auto& [file, stream] : streams_) activity += stream.reader.progress();
  }
  watch_.observe(activity);
  const std::uint8_t reasons = watch_.pause_reasons();
  for (const auto& [id, process] : processes_) {
    std::atomic<std::uint8_t>& paused = process.block().paused;
    if ((reasons & ~paused) != 0) paused |= reasons;
    if ((paused & ~reasons & paused_by_limit) != 0) paused &= static_cast<std::uint8_t>(~paused_by_limit);
  }
}

bool Collector::job_has_ended() {
  const auto all_ended = [this] {
    return streams_.empty() && std::ranges::all_of(processes_, [](const auto& entry) { return entry.second.ended; });
  };
  if (!all_ended() || store_.is_busy()) return false;
  if (has_other_ranks(shm_.control().launcher, ranks_seen_)) return false;
  const Descriptor control_lock = shm_.lock_control();
  find_new_files();
  shm_.control().closed = all_ended();
  return shm_.control().closed;
}

}  // namespace hpctrace
