#include "core/job/salvage.hpp"

#include <algorithm>
#include <map>

namespace hpctrace {
namespace {

bool is_running(const fs::path& process_file) {
  const Mapping memory = open_shared(process_file);
  const auto* block = memory.as<ProcessBlock>();
  return block != nullptr && !block->exited && is_locked(process_file);
}

}  // namespace

bool has_running_process(const ShmFolder& shm) { return std::ranges::any_of(shm.process_files(), is_running); }

std::string salvage(const ShmFolder& shm, Depth depth) {
  const ClockKind clock = shm.control().clock;
  // A summary's totals are of use only with all that is not in them.
  if (depth == Depth::open_packets && !shm.totals_files().empty()) depth = Depth::unstored;
  std::string packets;
  std::map<std::uint64_t, std::uint32_t> threads_of_ended;
  for (const fs::path& file : shm.process_files()) {
    const Mapping memory = open_shared(file);
    const auto* block = memory.as<ProcessBlock>();
    if (block == nullptr || is_running(file)) continue;
    threads_of_ended[block->id] = block->threads;
    packets += ends_of_ringless_streams(*block, clock);
  }
  for (const fs::path& file : shm.ring_files()) {
    const Mapping memory = open_shared(file);
    const Ring ring = Ring::attach({memory.data(), memory.size()});
    if (!ring) continue;
    packets += snapshot(ring, clock, depth);
    const auto ended = threads_of_ended.find(ring.first_stream().process);
    if (ended == threads_of_ended.end()) continue;
    RingReader reader(ring, clock);
    reader.close({.threads = ended->second});
    packets += reader.end_packet();
  }
  // After the rings: a packet that has left them meanwhile is then in these.
  for (const fs::path& file : shm.totals_files()) packets += read_file(file).value_or("");
  return packets;
}

std::string ends_of_ringless_streams(const ProcessBlock& process, ClockKind clock) {
  std::string packets;
  for (std::uint32_t thread = 0; thread < process.dropped_without_ring.size(); ++thread) {
    const std::uint64_t dropped = process.dropped_without_ring.at(thread);
    if (dropped != 0) packets += end_of_stream({process.id, process.rank, thread}, 0, dropped, clock);
  }
  return packets;
}

}  // namespace hpctrace
