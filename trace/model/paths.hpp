// The call paths of one trace, as a tree. An inlined function is a frame like any other.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::trace {

struct Frame {
  PathId caller = no_path;
  SiteId site = unknown_site;
};

// It may be used from several threads. A caller's id is lower than its callees'.
class Paths {
 public:
  PathId add(Frame frame);
  // The innermost frame of a path.
  [[nodiscard]] Frame operator[](PathId path) const;
  // Outermost first.
  [[nodiscard]] std::vector<SiteId> sites(PathId path) const;
  [[nodiscard]] std::size_t size() const;

 private:
  mutable std::mutex lock_;
  std::deque<Frame> frames_{Frame{}};
  std::unordered_map<std::uint64_t, PathId> ids_;
};

}  // namespace hpctrace::trace
