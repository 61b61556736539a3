// Gathers the members' parts of each collective. All members of a communicator call its collectives in one order.
#pragma once

#include "trace/matching/operation_queue.hpp"

namespace hpctrace::trace {

class CollectiveMatcher {
 public:
  explicit CollectiveMatcher(const Listeners& listeners) : listeners_(listeners) {}

  // These two follow one rank. The first gives a part its place in the order, and is false if there is none to match.
  bool number(Operation& part);
  // False if the part has dropped out.
  bool keeps_place(const OperationPtr& part);

  // These two follow one collective.
  void post(const OperationPtr& part);
  void settle(const OperationPtr& part);

  // The recorded parts so far of a collective that is not over.
  [[nodiscard]] std::span<const OperationPtr> parts_with(const Operation& part) const;
  // The members that have not reached it.
  [[nodiscard]] std::vector<int> missing_from(const Operation& part) const;

  // How many collectives had members that called different functions, or named different roots.
  [[nodiscard]] std::uint64_t mismatched() const { return mismatched_; }
  static bool agree(const Operation& one, const Operation& other);

 private:
  struct Instance {
    std::vector<OperationPtr> parts;
    int settled = 0;
  };
  // The parts of a run of collectives, in the file.
  struct Spilled {
    std::uint64_t last = 0;  // A sequence number.
    std::uint64_t place = 0;
    std::size_t parts = 0;
  };
  // A communicator's ordinary collectives, or the starts of one persistent collective.
  struct Series {
    std::unordered_map<int, std::uint64_t> posted;  // By rank.
    std::map<std::uint64_t, Instance, std::less<>, Recycler<std::pair<const std::uint64_t, Instance>>> open;
    std::map<std::uint64_t, Spilled> spilled;  // By the first sequence number. They do not overlap.
  };
  using SeriesKey = std::pair<const Communicator*, std::uint64_t>;

  void spill();
  void spill(Series& series);
  void bring_back(Series& series, std::uint64_t sequence);

  const Listeners& listeners_;
  std::map<SeriesKey, Series> series_;
  std::uint64_t mismatched_ = 0;
  // A member may never come, as when its rank was not recorded.
  SpillFile spill_file_;
  std::size_t posts_until_spill_ = 1;
};

}  // namespace hpctrace::trace
