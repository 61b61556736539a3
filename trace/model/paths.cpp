#include "trace/model/paths.hpp"

#include <algorithm>

namespace hpctrace::trace {

PathId Paths::add(Frame frame) {
  const std::lock_guard guard(lock_);
  const auto [entry, is_new] =
      ids_.try_emplace(std::uint64_t{frame.caller} << 32 | frame.site, static_cast<PathId>(frames_.size()));
  if (is_new) frames_.push_back(frame);
  return entry->second;
}

Frame Paths::operator[](PathId path) const {
  const std::lock_guard guard(lock_);
  return frames_[path < frames_.size() ? path : no_path];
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

std::size_t Paths::size() const {
  const std::lock_guard guard(lock_);
  return frames_.size();
}

}  // namespace hpctrace::trace
