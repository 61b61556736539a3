#include "output/view/links.hpp"

#include "output/view/varints.hpp"

namespace hpctrace::output::view {
namespace {

constexpr std::size_t links_in_block = 512;

void read_links(const BlockFile& file, const LinkBlock& block, const std::function<void(const Message&)>& take) {
  VarintReader in(file.read(block.block));
  const int rank = block.slowest.to.rank;
  for (Time last = block.first; in.has_more();) {
    Message link{.from = {rank + in.take<int>(), in.take()}, .to = {rank, in.take()}, .sent = last += in.time()};
    link.received = link.sent + in.time();
    link.completed = link.sent + in.time();
    link.posted = link.received - in.time();
    link.bytes = in.take<std::uint64_t>();
    link.tag = in.take<int>();
    take(link);
  }
}

}  // namespace

void LinkWriter::add(const Message& link) {
  std::vector<Message>& links = unwritten_[link.to.rank];
  links.push_back(link);
  if (links.size() == links_in_block) write(links);
}

std::vector<LinkBlock> LinkWriter::finish() {
  for (auto& [rank, links] : unwritten_) {
    if (!links.empty()) write(links);
  }
  return std::move(blocks_);
}

void LinkWriter::write(std::vector<Message>& links) {
  LinkBlock block{links.front(), trace::never, Time::min(), INT32_MAX, 0, {}};
  for (const Message& link : links) {
    if (link.length() > block.slowest.length()) block.slowest = link;
    block.first = std::min(block.first, link.first());
    block.last = std::max(block.last, link.last());
    block.lowest_sender = std::min(block.lowest_sender, link.from.rank);
    block.highest_sender = std::max(block.highest_sender, link.from.rank);
  }
  VarintWriter out;
  Time last = block.first;
  for (const Message& link : links) {
    out.put(link.from.rank - link.to.rank, link.from.thread, link.to.thread, link.sent - std::exchange(last, link.sent),
            link.length(), link.completed - link.sent, link.received - link.posted, link.bytes, link.tag);
  }
  block.block = file_.add(out.bytes());
  blocks_.push_back(block);
  links.clear();
}

bool find_links(const BlockFile& file, const std::vector<LinkBlock>& blocks, const LinkQuery& query,
                const std::function<void(const Message&)>& take) {
  const auto has_any = [&](int lowest, int highest) {
    return lowest <= query.last_rank && highest >= query.first_rank;
  };
  const auto take_if_wanted = [&](const Message& link) {
    const bool is_ours =
        has_any(link.to.rank, link.to.rank) || (query.wants_sent && has_any(link.from.rank, link.from.rank));
    if (is_ours && link.last() >= query.from && link.first() <= query.to) take(link);
  };
  // What other ranks receive may lie in the blocks of thousands, so it is the first to be left out.
  std::array<std::vector<const LinkBlock*>, 2> groups;
  for (const LinkBlock& block : blocks) {
    if (block.last < query.from || block.first > query.to) continue;
    if (has_any(block.slowest.to.rank, block.slowest.to.rank)) {
      groups[0].push_back(&block);
    } else if (query.wants_sent && has_any(block.lowest_sender, block.highest_sender)) {
      groups[1].push_back(&block);
    }
  }
  std::size_t count = 0;
  for (const std::vector<const LinkBlock*>& group : groups) {
    count += group.size();
    for (const LinkBlock* block : group)
      count <= query.most_blocks ? read_links(file, *block, take_if_wanted) : take_if_wanted(block->slowest);
  }
  return count <= query.most_blocks;
}

}  // namespace hpctrace::output::view
