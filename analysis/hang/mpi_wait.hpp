// What a thread that sits in an MPI call needs from other ranks, and what looks wrong about it.
#pragma once

#include "analysis/hang/wait_graph.hpp"
#include "analysis/profile/profile.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::analysis {

struct MpiWait {
  Wait wait;
  std::string detail;  // "from 0, tag 7".
  std::vector<std::string> clues;
};

class MpiWaits {
 public:
  MpiWaits(const Profile& profile, const Traffic& traffic, const trace::Catalog& catalog, const std::set<int>& ended);

  [[nodiscard]] MpiWait of(ThreadId id, const std::string& function, bool is_polling) const;

 private:
  // Both return false if the operation needs nothing more, or if that cannot be known.
  bool add_message(const Operation& operation, MpiWait& result) const;
  bool add_collective(const Operation& part, MpiWait& result) const;
  void add_gathering(const std::string& function, const Communicator& communicator, MpiWait& result) const;
  void add_near_misses(const Operation& receive, MpiWait& result) const;
  [[nodiscard]] bool knows_all_of(const std::vector<int>& ranks) const;
  [[nodiscard]] std::string place(const Call& call) const;

  const Traffic& traffic_;
  const trace::Catalog& catalog_;
  const std::set<int>& ended_;
  std::map<std::string, std::set<int>> ranks_in_;  // By function.
};

}  // namespace hpctrace::analysis
