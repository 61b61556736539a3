// The shared memory of one job on one node: a folder, by default in /dev/shm.
//
//   control          a Control block. Its lock is held to join the job, and to end it
//   collector        locked by the running collector
//   process-ID       a ProcessBlock, locked for as long as that process lives
//   ring-ID-THREAD   a Ring, named after the first thread that used it
//   totals-ID        under --store summary, what has left that process's rings
//   lttng-N/         the home of the private LTTng daemon
//
// Locks, not process ids, say who is alive: the kernel lifts them however a process ends, and at exec.
#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "core/format/packet.hpp"
#include "core/job/pause_reason.hpp"
#include "core/support/file.hpp"
#include "core/support/futex.hpp"

namespace hpctrace {

struct Control {
  std::atomic<std::uint32_t> ready;  // `format_version`, once the fields below are set.
  ClockKind clock;
  pid_t launcher;
  std::uint64_t room_for_rings;
  std::int64_t started;  // On CLOCK_MONOTONIC.
  std::array<char, 4096> node_folder;

  std::atomic<bool> closed;      // The collector has seen the job end; nobody may join.
  std::atomic<Ticks> last_seen;  // When a collector last looked: the end of a job that was killed with it.
  std::atomic<bool> outside_limits;
  std::atomic<std::uint32_t> collectors_started;
  std::atomic<std::uint32_t> files_added;
  std::atomic<std::uint32_t> rings;
  std::atomic<bool> is_at_size_limit;
  std::atomic<std::uint64_t> expected_size;             // Of the finished trace. Kept only under a size limit.
  std::array<std::atomic<std::uint32_t>, 64> warnings;  // Checksums of those given.
  Futex collector_wakeup;
};

struct ProcessBlock {
  std::atomic<std::uint32_t> ready;
  std::int32_t rank;
  std::uint64_t id;
  std::atomic<std::uint8_t> paused;
  std::atomic<bool> exited;  // It has recorded its last event, and may be waiting for the trace.
  std::atomic<std::uint32_t> threads;
  // Events of threads for which there was no memory, by thread. The last entry also serves all higher ones.
  std::array<std::atomic<std::uint64_t>, 1019> dropped_without_ring;
  std::atomic<pid_t> pid;
};

class ShmFolder {
 public:
  // Throws Error if `path` holds no shm folder.
  static ShmFolder attach(const fs::path& path);

  struct Entry;
  // Makes the shm folder if need be, and returns it with the control lock held.
  static Entry enter(const fs::path& shm_dir, const std::string& job);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path control_file() const;
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] Control& control() const { return *mapping_.as<Control>(); }
  [[nodiscard]] Descriptor lock_control() const;

  [[nodiscard]] fs::path collector_lock() const { return collector_lock(path_); }
  static fs::path collector_lock(const fs::path& shm) { return shm / "collector"; }
  [[nodiscard]] fs::path process_file(std::uint64_t id) const;
  [[nodiscard]] fs::path ring_file(StreamId stream) const;
  [[nodiscard]] fs::path totals_file(std::uint64_t id) const;
  [[nodiscard]] std::vector<fs::path> totals_files() const { return files("totals-"); }
  [[nodiscard]] std::vector<fs::path> process_files() const { return files("process-"); }
  [[nodiscard]] std::vector<fs::path> ring_files() const { return files("ring-"); }

  // Tells the collector to look for a new ring or process.
  void announce_file() const noexcept;
  // True for the first process of the node that asks about this warning.
  [[nodiscard]] bool is_new_warning(std::string_view message) const;
  void remove() const;

 private:
  ShmFolder(fs::path path, Mapping mapping) : path_(std::move(path)), mapping_(std::move(mapping)) {}
  [[nodiscard]] std::vector<fs::path> files(std::string_view prefix) const;

  fs::path path_;
  Mapping mapping_;
};

struct ShmFolder::Entry {
  ShmFolder shm;
  Descriptor control_lock;
};

// The reason why a file could not be made there, and the way out: two sentences.
std::string shm_failure(int code);

// A new file of `size` zero bytes, mapped. Empty if that fails, with the reason in errno.
// There is memory behind the first `claimed` bytes.
Mapping create_shared(const fs::path& path, std::size_t size, std::size_t claimed = SIZE_MAX) noexcept;
Mapping open_shared(const fs::path& path) noexcept;

}  // namespace hpctrace
