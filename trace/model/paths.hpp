// The call paths of one trace, as a tree. An inlined function is a frame like any other.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "trace/model/event.hpp"

namespace hpctrace::trace {

struct Frame {
  // What happened here, and what tells a wrapper from its user.
  enum Trait : std::uint8_t {
    ends_call = 1,       // A recorded call was made here.
    ends_construct = 2,  // An OpenMP region or task was made here.
    is_short = 4,        // Its function has little code of its own.
    takes_code = 8,      // Its function is given a lambda or the like to run.
    is_layer = 16,       // Its function is one of a library that is known to wrap MPI or OpenMP.
    ends_sample = 32,    // A sample was taken here.
  };

  PathId caller = no_path;
  SiteId site = unknown_site;
  // The user's frame that makes this call: itself, or the first of its callers that is no wrapper. `no_path` is itself.
  PathId place = no_path;
  std::uint32_t traits = 0;
};

// It may be used from several threads, and reading takes no lock. A caller's id is lower than its callees'.
class Paths {
 public:
  Paths() { clear(); }

  // One with the same caller and site is the same path.
  PathId add(Frame frame);
  // The innermost frame of a path.
  [[nodiscard]] Frame operator[](PathId path) const {
    if (path == no_path || path >= size()) return {};
    const Node& found = node(path);
    return {found.caller, found.site, found.place, found.traits.load(std::memory_order_relaxed)};
  }
  // The site of its place.
  [[nodiscard]] SiteId place(PathId path) const {
    const Frame frame = (*this)[path];
    return frame.place == no_path ? frame.site : (*this)[frame.place].site;
  }
  // Outermost first.
  [[nodiscard]] std::vector<SiteId> sites(PathId path) const;
  // With `no_path`.
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

  // These two are for one thread alone.
  void set_place(PathId path, PathId place) { node(path).place = place; }
  void clear();

 private:
  struct Node {
    PathId caller = no_path;
    SiteId site = unknown_site;
    PathId place = no_path;
    std::atomic<std::uint32_t> traits = 0;
  };

  [[nodiscard]] Node& node(PathId path) const { return blocks_[std::bit_width(path) - 1][path - std::bit_floor(path)]; }

  std::mutex lock_;
  mutable std::array<std::vector<Node>, 32> blocks_;  // Each twice as large as the last, so that none ever moves.
  std::atomic<std::size_t> size_;
  std::unordered_map<std::uint64_t, PathId> ids_;
};

}  // namespace hpctrace::trace
