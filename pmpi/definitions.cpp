#include "pmpi/definitions.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "core/events/mpi.hpp"
#include "core/recorder/recorder.hpp"
#include "pmpi/arguments.hpp"
#include "pmpi/open_records.hpp"

namespace hpctrace::pmpi {

constinit std::atomic<std::uint64_t> handles_defined = 0;
constinit std::atomic<std::uint64_t> groups_freed = 0;

namespace {

class Group {
 public:
  // `fill` makes the group, as MPI's functions do.
  explicit Group(const std::function<int(MPI_Group*)>& fill) {
    if (fill(&group_) != MPI_SUCCESS) group_ = MPI_GROUP_NULL;
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    if (*this) PMPI_Group_free(&group_);
  }

  explicit operator bool() const { return group_ != MPI_GROUP_NULL; }
  [[nodiscard]] MPI_Group get() const { return group_; }

 private:
  MPI_Group group_ = MPI_GROUP_NULL;
};

int ask(int (*question)(MPI_Group, int*), MPI_Group group) {
  int answer = 0;
  if (group != MPI_GROUP_NULL) question(group, &answer);
  return answer;
}

bool world_is_valid() {
  int started = 0;
  int ended = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
constinit std::mutex sessions_lock;

std::vector<MPI_Session>& open_sessions() {
  static auto& sessions = *new std::vector<MPI_Session>;
  return sessions;
}

int world_of_sessions(MPI_Group* group) {
  const std::lock_guard guard(sessions_lock);
  return open_sessions().empty() ? MPI_ERR_OTHER
                                 : PMPI_Group_from_session_pset(open_sessions().back(), "mpi://WORLD", group);
}
#else
int world_of_sessions(MPI_Group* /*group*/) { return MPI_ERR_OTHER; }
#endif

int world_group(MPI_Group* group) {
  return world_is_valid() ? PMPI_Comm_group(MPI_COMM_WORLD, group) : world_of_sessions(group);
}

void announce_rank() {
  const Group world(world_group);
  if (world) set_world(ask(PMPI_Group_rank, world.get()), ask(PMPI_Group_size, world.get()));
}

// Ranks with a constant stride: most groups take one such run.
struct RankRun {
  int first;
  int stride;
  int count;
};

// As world ranks; -1 for a member from outside the world.
std::vector<RankRun> members_of(MPI_Group group) {
  const Group world(world_group);
  const int size = ask(PMPI_Group_size, group);
  std::vector<int> own(static_cast<std::size_t>(size));
  std::iota(own.begin(), own.end(), 0);
  std::vector<int> ranks(own.size(), MPI_UNDEFINED);
  if (world && size != 0) PMPI_Group_translate_ranks(group, size, own.data(), world.get(), ranks.data());
  std::ranges::replace(ranks, MPI_UNDEFINED, -1);

  std::vector<RankRun> runs;
  for (int first = 0, end = 0; first < size; first = end) {
    const int stride = first + 1 < size ? ranks[first + 1] - ranks[first] : 1;
    for (end = first + 1; end < size && ranks[end] - ranks[end - 1] == stride;) ++end;
    runs.push_back({ranks[first], stride, end - first});
  }
  return runs;
}

// Translating ranks takes time with the size of the world, and a program opens the same epochs in every step.
struct KnownGroups {
  std::uint64_t freed = 0;
  std::map<MPI_Group, std::vector<RankRun>> members;
};

void define_request(MPI_Request request, Traffic kind, MPI_Comm comm, int peer, int tag, Volume volume, Text function) {
  Definitions().add(request_defined, handle(request), kind, handle(comm), peer, tag, volume.sent, volume.received,
                    function);
  ++handles_defined;
}

}  // namespace

bool begin_world() noexcept {
  static constinit std::atomic<bool> begun = false;
  if (begun || !world_is_valid() || begun.exchange(true)) return false;
  announce_rank();
  for (const auto& [comm, name] :
       {std::pair<MPI_Comm, const char*>(MPI_COMM_WORLD, "MPI_COMM_WORLD"), {MPI_COMM_SELF, "MPI_COMM_SELF"}}) {
    define_communicator(comm, comm, MPI_COMM_NULL, name);
    name_communicator(comm, name);
  }
  return true;
}

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
void begin_session(MPI_Session session) noexcept {
  {
    const std::lock_guard guard(sessions_lock);
    open_sessions().push_back(session);
  }
  announce_rank();
}

void end_session(MPI_Session session) noexcept {
  const std::lock_guard guard(sessions_lock);
  std::erase(open_sessions(), session);
}
#endif

void define_communicator(MPI_Comm comm, MPI_Comm model, MPI_Comm parent, const std::string& key) noexcept {
  if (comm == MPI_COMM_NULL || !may_record_again()) return;
  int is_inter = 0;
  PMPI_Comm_test_inter(model, &is_inter);
  const Group local([&](MPI_Group* group) { return PMPI_Comm_group(model, group); });
  const Group remote(
      [&](MPI_Group* group) { return is_inter != 0 ? PMPI_Comm_remote_group(model, group) : MPI_ERR_COMM; });
  const std::array sides{members_of(local.get()), members_of(remote.get())};

  Definitions definitions;
  for (const int is_remote : {0, 1}) {
    for (const RankRun& run : sides.at(is_remote))
      definitions.add(comm_members, static_cast<Flag>(is_remote), run.first, run.stride, run.count);
  }
  definitions.add(comm_defined, handle(comm), parent == MPI_COMM_NULL ? Hex64{} : handle(parent), key);
  ++handles_defined;
}

void name_communicator(MPI_Comm comm, const char* name) noexcept {
  Definitions().add(comm_named, handle(comm), text(name));
}

void define_window(MPI_Win window, MPI_Comm comm) noexcept {
  Definitions().add(window_defined, handle(window), handle(comm));
}

void define_file(MPI_File file, const char* name, MPI_Comm comm) noexcept {
  Definitions definitions;
  definitions.add(file_defined, handle(file), text(name));
  definitions.add(file_comm, handle(file), handle(comm));
}

void record_epoch_members(Call& call, MPI_Group group) noexcept {
  KnownGroups& known = PerThread<KnownGroups>::get();
  if (const std::uint64_t freed = groups_freed; std::exchange(known.freed, freed) != freed) known.members.clear();
  const auto [entry, is_new] = known.members.try_emplace(group);
  if (is_new) entry->second = members_of(group);
  for (const RankRun& run : entry->second) call.add(epoch_members, run.first, run.stride, run.count);
}

void define_send(MPI_Request request, bool partitioned, MPI_Comm comm, int destination, int tag,
                 Volume volume) noexcept {
  define_request(request, partitioned ? Traffic::partitioned_send : Traffic::send, comm, destination, tag, volume, {});
}

void define_receive(MPI_Request request, bool partitioned, MPI_Comm comm, int source, int tag) noexcept {
  define_request(request, partitioned ? Traffic::partitioned_receive : Traffic::receive, comm, source, tag, {}, {});
}

void define_collective(MPI_Request request, const char* function, MPI_Comm comm, int root, Volume volume) noexcept {
  define_request(request, Traffic::collective, comm, root, 0, volume, function);
}

}  // namespace hpctrace::pmpi
