#include "trace/model/paths.hpp"

#include <algorithm>

namespace hpctrace::trace {

PathId Paths::add(Frame frame) {
  const std::lock_guard guard(lock_);
  const auto next = static_cast<PathId>(size());
  // Whatever a damaged trace says, no path leads in a circle.
  if (frame.caller >= next) frame.caller = no_path;
  const auto [entry, is_new] = ids_.try_emplace(std::uint64_t{frame.caller} << 32 | frame.site, next);
  if (is_new) {
    if (std::has_single_bit(next)) blocks_.at(std::bit_width(next) - 1) = std::vector<Node>(next);
    Node& added = node(next);
    added.caller = frame.caller;
    added.site = frame.site;
    added.place = frame.place < next ? frame.place : no_path;
    size_.store(next + std::size_t{1}, std::memory_order_release);
  }
  node(entry->second).traits.fetch_or(frame.traits, std::memory_order_relaxed);
  return entry->second;
}

std::vector<SiteId> Paths::sites(PathId path) const {
  std::vector<SiteId> sites;
  for (Frame frame; path != no_path; path = frame.caller) {
    frame = (*this)[path];
    sites.push_back(frame.site);
  }
  std::ranges::reverse(sites);
  return sites;
}

void Paths::clear() {
  ids_.clear();
  size_ = 1;
}

}  // namespace hpctrace::trace
