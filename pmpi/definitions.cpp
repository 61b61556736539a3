#include "pmpi/definitions.hpp"

#include <functional>
#include <mutex>
#include <numeric>
#include <vector>

#include "core/events/mpi.hpp"
#include "core/recorder/recorder.hpp"
#include "pmpi/arguments.hpp"

namespace hpctrace::pmpi {

constinit std::atomic<std::uint64_t> handles_defined = 0;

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
  [[nodiscard]] int size() const { return ask(PMPI_Group_size); }
  [[nodiscard]] int own_rank() const { return ask(PMPI_Group_rank); }

  // -1 for a member from outside `world`.
  [[nodiscard]] std::vector<int> ranks_in(const Group& world) const {
    std::vector<int> own(static_cast<std::size_t>(size()));
    std::iota(own.begin(), own.end(), 0);
    std::vector<int> translated(own.size(), MPI_UNDEFINED);
    if (world && !own.empty()) PMPI_Group_translate_ranks(group_, size(), own.data(), world.group_, translated.data());
    std::ranges::replace(translated, MPI_UNDEFINED, -1);
    return translated;
  }

 private:
  int ask(int (*question)(MPI_Group, int*)) const {
    int answer = 0;
    if (*this) question(group_, &answer);
    return answer;
  }

  MPI_Group group_ = MPI_GROUP_NULL;
};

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
  if (world) set_world(world.own_rank(), world.size());
}

// As runs with a constant stride: most communicators take one.
void add_members(Definitions& definitions, const std::vector<int>& ranks, bool remote) {
  for (std::size_t first = 0, end = 0; first < ranks.size(); first = end) {
    const int stride = first + 1 < ranks.size() ? ranks[first + 1] - ranks[first] : 1;
    for (end = first + 1; end < ranks.size() && ranks[end] - ranks[end - 1] == stride;) ++end;
    definitions.add(comm_members, remote ? 1 : 0, ranks[first], stride, static_cast<I32>(end - first));
  }
}

void define_request(MPI_Request request, Traffic kind, MPI_Comm comm, int peer, int tag, Volume volume, Text function) {
  Definitions().add(request_defined, handle(request), kind, handle(comm), peer, tag, volume.sent, volume.received,
                    function);
  ++handles_defined;
}

}  // namespace

void begin_world() noexcept {
  static constinit std::atomic<bool> begun = false;
  if (begun || !world_is_valid() || begun.exchange(true)) return;
  announce_rank();
  for (const auto& [comm, name] :
       {std::pair<MPI_Comm, const char*>(MPI_COMM_WORLD, "MPI_COMM_WORLD"), {MPI_COMM_SELF, "MPI_COMM_SELF"}}) {
    define_communicator(comm, comm, MPI_COMM_NULL, name);
    name_communicator(comm, name);
  }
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
  const Group world(world_group);
  const std::vector<int> local = Group([&](MPI_Group* group) { return PMPI_Comm_group(model, group); }).ranks_in(world);
  const std::vector<int> remote = Group([&](MPI_Group* group) {
                                    return is_inter != 0 ? PMPI_Comm_remote_group(model, group) : MPI_ERR_COMM;
                                  }).ranks_in(world);

  Definitions definitions;
  add_members(definitions, local, false);
  add_members(definitions, remote, true);
  definitions.add(comm_defined, handle(comm), parent == MPI_COMM_NULL ? Hex64{} : handle(parent), key);
  ++handles_defined;
}

void name_communicator(MPI_Comm comm, const char* name) noexcept {
  Definitions().add(comm_named, handle(comm), text(name));
}

void define_window(MPI_Win window, MPI_Comm comm) noexcept {
  Definitions().add(window_defined, handle(window), handle(comm));
}

void define_file(MPI_File file, const char* name) noexcept {
  Definitions().add(file_defined, handle(file), text(name));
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
