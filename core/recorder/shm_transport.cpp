#include "core/recorder/shm_transport.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>

#include "core/job/hidden_child.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constexpr std::size_t definitions_size = std::size_t{1} << 20;

// Growing a file past `ulimit -f` raises SIGXFSZ.
std::size_t largest_file() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur / Ring::header_size * Ring::header_size;
}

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

Mapping ShmTransport::create_ring_file(StreamId stream) const {
  const std::size_t size = std::min(ring_size(stream.thread, shm().control().rings++), largest_file());
  Mapping memory;
  int reason = EFBIG;
  // The rest of the memory is claimed by the collector, so that the thread is not held up.
  const auto create = [&] {
    memory = create_shared(shm().ring_file(stream), size, Ring::header_size + Ring::min_slot_size);
    reason = errno;
  };
  if (size >= Ring::min_size) create();
  // The collector brings back a folder that was removed under the job.
  for (int attempt = 0; !memory && reason == ENOENT && attempt < 200; ++attempt) {
    shm().control().collector_wakeup.notify();
    usleep(10'000);
    create();
  }
  if (!memory && reason == EMFILE) with_own_descriptors(create);
  errno = reason;
  return memory;
}

StreamStorage ShmTransport::open_stream(std::uint32_t thread) {
  const StreamId stream{.process = block().id, .rank = block().rank, .thread = thread};
  StreamStorage storage;
  storage.memory = create_ring_file(stream);
  if (storage.memory) {
    storage.ring = Ring::create({storage.memory.data(), storage.memory.size()}, stream,
                                settings().flight_recorder && thread != definitions_thread);
    storage.dropped = &storage.ring.header().dropped;
    ++shm().control().files_added;  // The collector's next look is soon enough.
    return storage;
  }
  const std::string cause =
      fmt::format("cannot get a buffer in {}: {}", settings().shm_dir.string(), shm_failure(errno));
  --shm().control().rings;
  // Without its definitions, nothing of a process can be read.
  const bool is_definitions = thread == definitions_thread;
  if (is_definitions) block().paused |= paused_for_good;
  const std::string message = cause + (is_definitions ? " The process runs untraced." : " A thread's events are lost.");
  if (is_new_warning(message)) say(message);
  auto& counters = block().dropped_without_ring;
  if (!is_definitions) storage.dropped = &counters.at(std::min<std::size_t>(thread, counters.size() - 1));
  return storage;
}

// 0 if the memory is better left to events.
std::size_t ShmTransport::sample_ring_size() const noexcept {
  constexpr std::size_t reserve = std::size_t{4} << 20;
  const std::size_t room = free_bytes(settings().shm_dir);
  // Over two seconds of samples, for the collector to start in.
  std::size_t wanted = settings().sample_rate > 1000 ? std::size_t{512} << 10 : std::size_t{64} << 10;
  if (settings().flight_recorder) wanted = std::clamp(*settings().flight_recorder / 4, wanted, reserve);
  const std::size_t slots = std::min(wanted, room / 1024) / Ring::min_slot_size;
  const std::size_t size = std::max(Ring::header_size + slots * Ring::min_slot_size, Ring::min_size);
  return room >= reserve && size <= largest_file() ? size : 0;
}

// By system calls: other tools, and MPI itself, hook open and mmap with code that takes locks.
std::span<char> ShmTransport::open_sample_ring(std::uint32_t stream) noexcept {
  const std::size_t size = sample_ring_size();
  std::array<char, 512> path{};
  if (size == 0 || first_ring_file_.size() + 16 > path.size()) return {};
  std::to_chars(path.data() + first_ring_file_.copy(path.data(), first_ring_file_.size() - 1), &path.back(), stream);
  const long file = syscall(SYS_openat, AT_FDCWD, path.data(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return {};
  const bool has_size = syscall(SYS_fallocate, file, 0, 0L, size) == 0 ||
                        (errno == EOPNOTSUPP && syscall(SYS_ftruncate, file, size) == 0);
  const long address = has_size ? syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0L) : -1;
  syscall(SYS_close, file);
  if (address == -1) {
    syscall(SYS_unlinkat, AT_FDCWD, path.data(), 0);
    return {};
  }
  const std::span memory(std::bit_cast<char*>(address), size);
  Ring::create(memory, {block().id, block().rank, stream}, settings().flight_recorder.has_value());
  ++shm().control().rings;
  ++shm().control().files_added;
  return memory;
}

// The writers keep the size limit themselves: the collector may be many megabytes behind.
void ShmTransport::count_packet(std::uint64_t bytes, std::uint64_t events) noexcept {
  if (!settings().max_size || settings().flight_recorder) return;
  // What finishing adds to a record: its common fields, its label and the arguments that did not change.
  constexpr std::uint64_t growth_per_event = 32;
  const std::uint64_t finished_size =
      settings().store == Store::packed ? 2 * events : bytes + growth_per_event * events;
  Control& control = shm().control();
  const std::uint64_t in_open_packets = finished_size * control.rings;
  if ((control.expected_size += finished_size) + in_open_packets < *settings().max_size) return;
  block().paused |= paused_for_good;
  control.is_at_size_limit = true;
  ask_for_draining();
}

}  // namespace hpctrace
