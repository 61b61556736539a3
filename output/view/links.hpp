// Every message of a trace, or every wait, in blocks by receiver and time. A window of events cannot tell either,
// since both depend on all that came before.
#pragma once

#include <functional>

#include "output/view/tile.hpp"

namespace hpctrace::output::view {

// A wait is stored as a message that lasts as long as it does: to the waiting thread, from the one that it waited
// for, with its kind as the tag.
struct LinkBlock {
  Message slowest;
  Time first{};
  Time last{};
  int lowest_sender = 0;
  int highest_sender = 0;
  Block block;
};

class LinkWriter {
 public:
  explicit LinkWriter(BlockFile& file) : file_(file) {}

  void add(const Message& link);
  std::vector<LinkBlock> finish();

 private:
  void write(std::vector<Message>& links);

  BlockFile& file_;
  trace::ByRank<std::vector<Message>> unwritten_;
  std::vector<LinkBlock> blocks_;
};

struct LinkQuery {
  int first_rank = 0;
  int last_rank = 0;
  Time from{};
  Time to{};
  bool wants_sent = true;  // Besides those that these ranks receive.
  std::size_t most_blocks = SIZE_MAX;
};

// Gives the links of those ranks that touch that time. If they are too many to read, it gives only the slowest of
// each block, and returns false.
bool find_links(const BlockFile& file, const std::vector<LinkBlock>& blocks, const LinkQuery& query,
                const std::function<void(const Message&)>& take);

}  // namespace hpctrace::output::view
