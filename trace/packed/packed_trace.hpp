// Reads packed/. A damaged file gives its intact blocks, and the integrity names the damage.
#pragma once

#include <mutex>

#include "trace/model/trace.hpp"
#include "trace/packed/blocks.hpp"
#include "trace/packed/contents.hpp"

namespace hpctrace::packed {

class PackedTrace final : public trace::Trace {
 public:
  // `is_running` is for a passing copy of a job that goes on. No file can say that.
  explicit PackedTrace(fs::path folder, bool is_running = false);
  // Whether the folder is, or once was, one of ours.
  static bool lies_in(const fs::path& folder);

  trace::Integrity read(trace::EventSink& sink) override;
  [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override;
  trace::Integrity read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override;
  [[nodiscard]] trace::Integrity known_integrity() const override { return contents_.integrity; }
  bool narrow(trace::Time from, trace::Time to) override;
  [[nodiscard]] bool can_seek() const override { return true; }
  void read_window(int rank, trace::Time from, trace::Time to, trace::EventSink& sink) const override;

  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  // Both are made when first needed, by whichever thread that is.
  struct File {
    std::once_flag opened;
    fs::path path;
    Mapping mapping;
    std::once_flag searched;
    std::map<std::int64_t, std::vector<BlockPlace>> found;  // By rank.
    std::atomic<bool> has_foreign_blocks = false;
  };
  struct Index {
    std::once_flag loaded;
    std::vector<BlockPlace>
        places;  // By their first event, the highest level first. Offsets count from the file's start.
  };
  class RankReader;

  [[nodiscard]] bool is_needed(const Stretch& stretch) const {
    return stretch.last_time >= from_ && stretch.first_time <= to_;
  }
  File& file_of(int rank) const;
  const std::vector<BlockPlace>& index_of(int rank) const;
  void search(File& file) const;
  [[nodiscard]] std::optional<Block> block_at(int rank, std::uint64_t offset) const;
  trace::Integrity read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn,
                                 trace::EventSink& sink) const;

  fs::path folder_;
  Contents contents_;
  const trace::Type* gap_;
  const trace::Type* gap_end_;
  mutable std::map<std::uint64_t, File> files_;
  mutable std::map<int, Index> indexes_;
  trace::Time from_{};
  trace::Time to_ = trace::never;
};

}  // namespace hpctrace::packed
