#include "core/recorder/shm_transport.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t definitions_size = std::size_t{1} << 20;

}  // namespace

std::size_t ShmTransport::ring_size(std::uint32_t thread, std::uint32_t earlier_rings) const {
  const bool is_definitions = thread == definitions_thread;
  const std::size_t room = free_bytes(settings().shm_dir);
  if (!is_definitions && settings().flight_recorder && *settings().flight_recorder < room / 2) {
    return *settings().flight_recorder + Ring::header_size;
  }
  // Each ring takes a small share of what is left, so that hundreds of threads fit a container's 64 MB.
  // Threads that start together all see the same free space, so what is left is also worked out from their number.
  constexpr std::size_t shares = 96;
  const double left = static_cast<double>(shm().control().room_for_rings) * std::pow(1 - 1.0 / shares, earlier_rings);
  const std::size_t share =
      std::min(room, static_cast<std::size_t>(left)) / shares / Ring::min_slot_size * Ring::min_slot_size;
  const std::size_t wanted =
      is_definitions ? definitions_size : settings().flight_recorder.value_or(settings().buffer_size);
  return std::max(std::min(wanted, share) + Ring::header_size, Ring::min_size);
}

StreamStorage ShmTransport::open_stream(std::uint32_t thread) {
  const bool is_definitions = thread == definitions_thread;
  const StreamId stream{.process = block().id, .rank = block().rank, .thread = thread};
  StreamStorage storage;
  storage.memory = create_shared(shm().ring_file(stream), ring_size(thread, shm().control().rings++));
  if (storage.memory) {
    storage.ring = Ring::create({storage.memory.data(), storage.memory.size()}, stream,
                                settings().flight_recorder && !is_definitions);
    storage.dropped = &storage.ring.header().dropped;
    shm().announce_file();
  } else {
    const std::string message = fmt::format("a thread gets no buffer in {}, so its events are lost: {}",
                                            settings().shm_dir.string(), shm_failure(errno));
    if (is_new_warning(message)) say(message);
    --shm().control().rings;
    auto& counters = block().dropped_without_ring;
    storage.dropped = &counters.at(std::min<std::size_t>(thread, counters.size() - 1));
  }
  if (!is_definitions) ++block().threads;
  return storage;
}

// The writers keep the size limit themselves: the collector may be many megabytes behind.
void ShmTransport::count_packet(std::uint64_t bytes, std::uint64_t events) noexcept {
  if (!settings().max_size || settings().flight_recorder) return;
  // What finishing adds to a record: its common fields, its label and the arguments that did not change.
  constexpr std::uint64_t growth_per_event = 32;
  const std::uint64_t finished_size = bytes + growth_per_event * events;
  Control& control = shm().control();
  const std::uint64_t in_open_packets = finished_size * control.rings;
  if ((control.expected_size += finished_size) + in_open_packets < *settings().max_size) return;
  block().paused |= paused_for_good;
  control.is_at_size_limit = true;
  ask_for_draining();
}

}  // namespace hpctrace
