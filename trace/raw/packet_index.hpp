// Finds the intact packets in a node's raw data, wherever they lie: in LTTng's stream files, in the collector's own
// files, or still in shared memory.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_set>
#include <vector>

#include "collector/packing/compressed_packet.hpp"
#include "core/format/record.hpp"
#include "core/job/shm_folder.hpp"
#include "core/job/trace_folder.hpp"

namespace hpctrace::raw {

// One thread at a time may read its records.
struct Packet {
  std::string_view bytes;  // As they are stored.
  const Mapping* file;     // Null for a copy in memory.
  mutable std::shared_ptr<const std::string> decompressed{};

  [[nodiscard]] PacketHeader header() const { return load<PacketHeader>(bytes.data()); }
  // As it left its ring.
  [[nodiscard]] std::size_t size() const { return original_size(bytes); }
  // They last until `forget`.
  [[nodiscard]] std::string_view records() const;
  // It has been read, and need not stay in memory.
  void forget() const;
};

// A stream's packets by sequence number.
using Stream = std::map<std::uint64_t, Packet>;
// A process's streams by thread.
using ProcessStreams = std::map<std::uint32_t, Stream>;

// For a job that has ended: copies what the node's shm folder holds into its folder, and so seals it.
void store_shm(const NodeFolder& node, const ShmFolder& shm);

class PacketIndex {
 public:
  explicit PacketIndex(const NodeFolder& node);

  [[nodiscard]] const std::map<std::uint64_t, ProcessStreams>& processes() const { return processes_; }
  [[nodiscard]] const std::set<std::string>& damage() const { return damage_; }
  [[nodiscard]] bool used_fallback() const { return used_fallback_; }
  [[nodiscard]] bool is_running() const { return is_running_; }
  // Packets that are salvaged long after a job was killed must not make it seem to have run until then.
  [[nodiscard]] Ticks last_seen() const { return last_seen_; }
  // The earliest and the latest; empty without packets.
  [[nodiscard]] std::optional<std::pair<ClockSample, ClockSample>> clock_samples() const { return samples_; }

 private:
  struct Broken {
    fs::path file;
    std::size_t offset;
    std::string_view bytes;
  };

  void read_file(const fs::path& path);
  void scan(std::string_view bytes, const Mapping* file, const fs::path& path);
  void add(const Packet& packet);
  [[nodiscard]] bool has_copy_of(std::string_view broken_packet) const;

  std::deque<Mapping> files_;
  std::deque<std::string> copies_;
  std::map<std::uint64_t, ProcessStreams> processes_;
  std::vector<Broken> broken_;
  std::unordered_set<std::uint32_t> checksums_;
  std::set<std::string> damage_;
  std::optional<std::pair<ClockSample, ClockSample>> samples_;
  Ticks last_seen_{};
  bool used_fallback_ = false;
  bool is_running_ = false;
};

}  // namespace hpctrace::raw
