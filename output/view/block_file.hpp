// A file of an index: compressed blocks, and last a directory. One that was never finished counts as missing.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "core/support/file.hpp"

namespace hpctrace::trace {
class Trace;
}

namespace hpctrace::output::view {

// Where the index of a trace may lie.
struct IndexPlace {
  IndexPlace() = default;
  // Beside the trace, or else in the user's cache.
  IndexPlace(const fs::path& folder, const trace::Trace& trace);

  std::vector<fs::path> folders;  // The best first. With none, the index lasts only as long as the process.
  std::uint64_t fingerprint = 0;  // It changes with the trace, and with the index's layout.
};

struct Block {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// Several threads may add and read at once.
class BlockFile {
 public:
  // Null unless a whole one of this trace is there.
  static std::unique_ptr<BlockFile> open(const IndexPlace& place, const std::string& name, std::string& directory);
  static std::unique_ptr<BlockFile> create(const IndexPlace& place, const std::string& name);

  Block add(std::string_view bytes);
  void finish(std::string_view directory);
  // Throws Error if it is damaged.
  [[nodiscard]] std::string read(Block block) const;

 private:
  void write_at(std::uint64_t offset, std::string_view bytes) const;

  fs::path path_;
  Descriptor file_;
  std::uint64_t fingerprint_ = 0;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace hpctrace::output::view
