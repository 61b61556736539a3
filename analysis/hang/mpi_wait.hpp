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

  [[nodiscard]] MpiWait of(ThreadId id, const std::string& function, bool is_polling);

 private:
  struct Lack {
    NeedPtr need;  // Null if nothing more is needed, or if that cannot be known.
    std::string clue;
  };

  Lack lack_of_message(const Operation& operation);
  const Lack& lack_of_collective(const Operation& part);
  const Lack& lack_of_gathering(const std::string& function, const Communicator& communicator);
  [[nodiscard]] Lack examine_collective(const Operation& part) const;
  [[nodiscard]] std::string near_miss(const Operation& receive, std::span<const OperationPtr> sends) const;
  [[nodiscard]] NeedPtr need_if_known(std::vector<int> ranks) const;
  [[nodiscard]] std::string place(const Call& call) const;

  const Traffic& traffic_;
  const trace::Catalog& catalog_;
  const std::set<int>& ended_;
  std::map<std::string, std::set<int>> ranks_in_;  // By function.
  // Many ranks ask the same.
  std::map<const Group*, NeedPtr> any_of_group_;
  std::map<std::tuple<const Communicator*, std::uint64_t, std::uint64_t, std::string_view, int, bool>, Lack>
      collectives_;
  std::map<std::pair<std::string, const Communicator*>, Lack> gatherings_;
};

}  // namespace hpctrace::analysis
