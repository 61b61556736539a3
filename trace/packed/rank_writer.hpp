// Writes one rank's events as blocks, with their digests and their index.
#pragma once

#include "trace/packed/blocks.hpp"
#include "trace/packed/contents.hpp"
#include "trace/packed/thinning.hpp"

namespace hpctrace::packed {

struct Blocking {
  // Large blocks compress better. Small ones cost less at a window's edges, and less memory when many ranks are read.
  static Blocking for_trace(std::uint64_t events, std::size_t ranks);

  std::size_t events = most_events;
  bool has_digests = false;
};

class RankWriter final : public trace::EventSink {
 public:
  RankWriter(BlockFile& file, int rank, Blocking blocking) : file_(file), rank_(rank), blocking_(blocking) {}
  RankWriter(const RankWriter&) = delete;
  RankWriter& operator=(const RankWriter&) = delete;

  // Times must not fall.
  void add(const trace::Event& event) override;
  // Writes the rest, and tells what a reader must know of this rank.
  Contents finish();

 private:
  // Digests of one level, which are to become one of the next.
  struct Group {
    std::vector<Encoded> digests;
    std::size_t members = 0;
    Stretch stretch;
    Past before;
    bool is_whole = true;
  };

  void end_block();
  void add_digest(Stretch stretch, Encoder& digest, const Past& before);
  static void join(Group& group, const Stretch& stretch, const Past& before);
  void end_group(std::size_t level);

  BlockFile& file_;
  int rank_;
  Blocking blocking_;
  TypeTable types_;
  Encoder encoder_{types_};
  std::uint64_t events_ = 0;
  Past past_;
  std::deque<Group> groups_;  // From level 1.
  LongestWaits longest_waits_;
  std::vector<BlockPlace> index_;
};

}  // namespace hpctrace::packed
