// Gives each communicator one identity across ranks, from its parent, its members and its order of creation.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "trace/model/by_thread.hpp"

namespace hpctrace::trace {

// Stand where a world rank or a tag would.
inline constexpr int wildcard = -1;
inline constexpr int nobody = -2;    // MPI_PROC_NULL.
inline constexpr int stranger = -3;  // Of another job, or not known.

// World ranks, as runs with a constant stride.
class Group {
 public:
  void add_run(int first, int stride, int count);
  [[nodiscard]] int size() const { return runs_.empty() ? 0 : runs_.back().end; }
  [[nodiscard]] int world_rank(int member) const;
  auto operator<=>(const Group&) const = default;
  static auto members(auto& self) { return std::tie(self.runs_); }

 private:
  struct Run {
    int begin;
    int end;
    int first;
    int stride;
    auto operator<=>(const Run&) const = default;
  };
  std::vector<Run> runs_;
};

struct Communicator {
  std::uint32_t id = 0;        // In the order in which this worker met them.
  std::uint64_t identity = 0;  // The same for all workers.
  // Its first definition: time, rank, and how many that rank had made before.
  std::tuple<Time, int, std::uint32_t> defined{never, 0, 0};
  std::pair<Time, int> named{Time::min(), 0};  // The time and rank of the last naming.
  std::string given_name{};
  std::array<const Group*, 2> groups{};  // One is empty, unless it is an intercommunicator.

  [[nodiscard]] int size() const { return groups[0]->size() + groups[1]->size(); }
  [[nodiscard]] bool is_inter() const { return groups[0]->size() > 0 && groups[1]->size() > 0; }
  [[nodiscard]] int member(int place) const;
  [[nodiscard]] std::vector<int> members() const;
  [[nodiscard]] std::string name() const;
};

// A communicator as one rank sees it.
struct Membership {
  const Communicator* communicator = nullptr;  // Null if the trace does not define it.
  const Group* peers = nullptr;                // Those that the rank's arguments name.
};

// What a gathering is made on: a communicator itself, or one of its windows or files.
struct Resource {
  // Apart from the numbers that Operation::set_up gives to persistent requests.
  static constexpr std::uint64_t own_series = std::uint64_t{1} << 30;
  static constexpr std::uint64_t creation_series = own_series - 1;

  Membership in;
  std::uint64_t series = own_series;  // The same for all members.
};

class Communicators {
 public:
  // Takes any MPI definition, and ignores those that are not its own.
  void define(const Event& event);

  // One that another worker has told of. Without groups, it must be known already.
  Communicator& adopt(std::uint64_t identity, const Group& one = {}, const Group& other = {});

  Membership find(int rank, std::uint64_t handle);
  [[nodiscard]] Resource window(int rank, std::uint64_t handle) const { return look_up(rank, &Rank::windows, handle); }
  [[nodiscard]] Resource file(int rank, std::uint64_t handle) const { return look_up(rank, &Rank::files, handle); }
  // From an argument, as this rank's MPI spells it.
  int peer(int rank, const Membership& in, int argument);
  int tag(int rank, int argument) { return argument == ranks_[rank].constants.any_tag ? wildcard : argument; }
  int root(int rank, const Membership& in, int argument);

  [[nodiscard]] const std::deque<Communicator>& all() const { return all_; }
  [[nodiscard]] const Communicator* world() const { return world_; }

 private:
  using Resources = std::unordered_map<std::uint64_t, Resource>;
  struct Rank {
    pmpi::constants_fields constants{.any_source = -2, .any_tag = -1, .proc_null = -1, .root = -3};
    std::uint32_t definitions = 0;
    std::array<Group, 2> next_groups;  // Local and remote.
    std::unordered_map<std::uint64_t, Membership> handles;
    Resources windows;
    Resources files;
    std::unordered_map<const Communicator*, std::uint64_t> resources_made;
    std::unordered_map<std::uint64_t, std::uint64_t> made;  // By a hash of parent, key and both groups.
  };

  void add_communicator(Rank& rank, const Event& event);
  Resource add_resource(int rank, std::uint64_t comm);
  [[nodiscard]] Resource look_up(int rank, Resources Rank::* kind, std::uint64_t handle) const;

  ByRank<Rank> ranks_;
  std::set<Group> groups_;
  std::unordered_map<std::uint64_t, Communicator*> by_identity_;
  std::deque<Communicator> all_;
  const Communicator* world_ = nullptr;
};

}  // namespace hpctrace::trace
