// The files of a packed trace. `metadata` describes it, and each `events_N` is a heap of blocks of some ranks.
//
// A block describes and checks itself, so damage costs only that block, and a lost index is made again by searching.
// Above a rank's blocks of events stands a tree of digests (thinning.hpp), with which a reader passes over the rest:
//
//   level 2   [               digest                ]
//   level 1   [ digest ] [ digest ] ... [ digest ]   [ digest ] ...
//   level 0   [ events ] [ events ] ... [ events ]   [ events ] ...
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "core/support/file.hpp"
#include "trace/model/event.hpp"

namespace hpctrace::packed {

inline constexpr std::uint16_t format = 5;

inline std::string events_file_name(std::size_t number) { return "events_" + std::to_string(number); }

// The part of a rank's events that a block holds, or stands for.
struct Stretch {
  static constexpr std::uint64_t index_level = 255;

  std::uint64_t level = 0;
  std::uint64_t first_event = 0;
  std::uint64_t events = 0;
  trace::Time first_time{};
  trace::Time last_time{};

  bool operator==(const Stretch&) const = default;
  [[nodiscard]] std::uint64_t end_event() const { return first_event + events; }
};

struct BlockHeader {
  std::uint32_t magic;
  std::uint32_t checksum;  // Of all that follows it.
  std::uint32_t size;      // Header included.
  std::uint32_t trace_id;  // Tells it from a block of another trace.
  std::int64_t rank;
  Stretch stretch;
};
static_assert(sizeof(BlockHeader) == 64);

struct Block {
  BlockHeader header;
  std::string_view content;
};

// Empty unless `bytes` begins with a whole block whose checksum holds.
std::optional<Block> intact_block(std::string_view bytes);
// Where the next may begin; npos if nowhere.
std::size_t find_block(std::string_view bytes, std::size_t from);

// An entry of a rank's index.
struct BlockPlace {
  Stretch stretch;
  std::uint64_t offset = 0;  // From the start of the part that its process wrote.
};

std::string store_index(std::span<const BlockPlace> places);
std::optional<std::vector<BlockPlace>> load_index(std::string_view content);

// Several threads may append at once.
class BlockFile {
 public:
  BlockFile(fs::path path, std::uint32_t trace_id);

  BlockPlace append(int rank, const Stretch& stretch, std::string_view content);
  // Takes in another file, and removes it. Returns where that now begins.
  std::uint64_t absorb(const fs::path& other);
  // Returns with it safely on disk.
  void finish();

 private:
  std::uint64_t write(std::string_view bytes);

  fs::path path_;
  Descriptor file_;
  std::uint32_t trace_id_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace hpctrace::packed
