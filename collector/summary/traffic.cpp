#include "collector/summary/traffic.hpp"

namespace hpctrace::summary {
namespace {

// Some programs make a communicator, a tag or a file for each step.
constexpr std::size_t most_communicators = 256;
constexpr std::size_t most_channels = 8192;
constexpr std::size_t most_files = 64;
constexpr std::size_t most_handles = 1 << 16;

std::uint64_t hash_of(const auto&... parts) { return std::hash<std::string>{}(archived(parts...)); }

// A program that never frees its handles must not make the tables grow for ever.
template <class Value>
bool forget_if_full(FlatMap<Value>& table) {
  const bool is_full = table.size() >= most_handles;
  if (is_full) table = {};
  return is_full;
}

}  // namespace

std::int64_t Group::size() const {
  std::int64_t size = 0;
  for (const auto& [first, stride, count] : runs) size += std::max(count, 0);
  return size;
}

int Group::world_rank(int member) const {
  for (const auto& [first, stride, count] : runs) {
    if (member < 0) break;
    if (member < count) return static_cast<int>(first + std::int64_t{stride} * member);
    member -= std::max(count, 0);
  }
  return -1;
}

void Traffic::define(const Form& form, Ticks time, Values values) {
  switch (form.declared) {
    case pmpi::comm_members.id: {
      const auto [remote, first, stride, count] = values.as<pmpi::comm_members>();
      return next_groups.at(remote != 0 ? 1 : 0).runs.push_back({first, stride, count});
    }
    case pmpi::comm_defined.id: return add_communicator(values.as<pmpi::comm_defined>(), time);
    case pmpi::comm_named.id: {
      const auto [handle, name] = values.as<pmpi::comm_named>();
      Communicator* named = communicators.find(handle);
      if (named == nullptr) return;
      named->name = name;
      if (CommunicatorTotals& its = totals[named->totals]; its.identity != 0) its.name = name;
      return;
    }
    case pmpi::window_defined.id: {
      const auto [window, comm] = values.as<pmpi::window_defined>();
      forget_if_full(windows);
      if (const Communicator* on = communicators.find(comm)) windows[window] = on->peers();
      return;
    }
    case pmpi::file_defined.id: {
      const auto [file, name] = values.as<pmpi::file_defined>();
      forget_if_full(file_names);
      file_names[file] = name;
      return;
    }
    case pmpi::request_defined.id: {
      using enum pmpi::Traffic;
      const auto [handle, kind, comm, peer, tag, out, in, function] = values.as<pmpi::request_defined>();
      // The others pair by the order of their set-up, which is not kept.
      if (kind != send && kind != receive) has_lost_order = true;
      const Request model{.comm = comm,
                          .sends = kind == send || kind == partitioned_send,
                          .receives = kind == receive || kind == partitioned_receive,
                          .dest = peer,
                          .send_tag = tag,
                          .source = peer,
                          .receive_tag = tag,
                          .sent_bytes = out};
      persistent[handle] = {model, kind, in, std::string(function)};
      return;
    }
    default: return;
  }
}

// As in trace/matching/, its identity follows from its parent, its members and its order of creation.
void Traffic::add_communicator(const pmpi::comm_defined_fields& defined, Ticks time) {
  const auto [local, remote] = std::exchange(next_groups, {});
  const Communicator* parent = communicators.find(defined.parent);
  const std::uint64_t origin = hash_of(parent != nullptr ? parent->identity : 0, defined.key,
                                       std::min(local.runs, remote.runs), std::max(local.runs, remote.runs));
  if (forget_if_full(made)) has_lost_order = true;
  const std::uint64_t identity = hash_of(origin, made[origin]++);
  if (totals.size() < most_communicators) {
    totals.push_back({identity, "", time, local.size() + remote.size(), !remote.runs.empty()});
  } else if (totals.size() == most_communicators) {
    totals.push_back({0, "(other communicators)", time});
  }
  Communicator& communicator = communicators[defined.comm];
  add_up(communicator);
  channel_count -= communicator.channels.size();
  communicator = {
      identity, defined.key == "MPI_COMM_WORLD", "", local, remote, static_cast<std::uint32_t>(totals.size() - 1), 0,
      {}};
}

void Traffic::add(const Call& call, const Form& exit, Ticks time, const std::uint64_t* results) {
  const auto& [form, arguments, since] = call;
  const mpi::Meaning& meaning = form.meaning;
  const bool succeeded = exit.return_value(results) == 0;
  if (meaning.role == mpi::Role::free_request) {
    const std::uint64_t handle = form.request(arguments);
    if (const Request* freed = requests.find(handle); freed != nullptr && freed->receives)
      complete(since, {handle, pmpi::Outcome::done, freed->source, freed->receive_tag, 0});
    requests.erase(handle);
    return persistent.erase(handle);
  }
  if (meaning.role == mpi::Role::one_sided || meaning.role == mpi::Role::file_access) {
    if (succeeded) add_access(call, {1, exit.sent_bytes(results), exit.received_bytes(results)});
    return;
  }
  Request request{.call = form.id,
                  .site = form.site(arguments),
                  .since = time,
                  .comm = form.comm(arguments),
                  .sends = meaning.sends(),
                  .receives = meaning.receives(),
                  .dest = form.dest.number(arguments),
                  .send_tag = form.send_tag.number(arguments),
                  .source = (form.root ? form.root : form.source).number(arguments),
                  .receive_tag = form.receive_tag.number(arguments),
                  .sent_bytes = exit.sent_bytes(results)};
  const bool took_message = exit.status_source && exit.status_source.number(results) >= 0;
  if (!succeeded && !took_message) return;
  if (request.sends) add_message(request.comm, {true, request.dest, request.send_tag}, {1, request.sent_bytes, 0});
  if (meaning.role == mpi::Role::collective) add_collective(request, meaning.operation, exit.received_bytes(results));
  if (succeeded && exit.request) return add_request(exit.request(results), request);
  if (request.receives && took_message) {
    add_receipt(request.comm, exit.status_source.number(results), exit.status_tag.number(results),
                exit.received_bytes(results));
  }
}

void Traffic::add_access(const Call& call, const Amount& amount) {
  if (call.form.meaning.role == mpi::Role::file_access) {
    const std::string& name = file_names[call.form.file(call.arguments)];
    files[files.size() < most_files || files.contains(name) ? name : "(other files)"] += amount;
  } else if (const Group* peers = windows.find(call.form.window(call.arguments))) {
    const int target = peers->world_rank(call.form.target_rank.number(call.arguments));
    if (target < 0) return;
    one_sided[target] += amount;
    sent_bytes += amount.sent;
  }
}

void Traffic::add_collective(Request& request, std::string_view operation, std::uint64_t received_bytes) {
  Communicator* communicator = communicators.find(request.comm);
  if (communicator == nullptr) return;
  request.collective = ++communicator->collectives;
  auto& collectives = totals[communicator->totals].collectives;
  auto known = collectives.find(operation);
  if (known == collectives.end()) known = collectives.emplace(operation, Amount{}).first;
  known->second += {1, request.sent_bytes, received_bytes};
  sent_bytes += request.sent_bytes;
}

void Traffic::add_message(std::uint64_t comm, Channel channel, const Amount& amount) {
  Communicator* communicator = channel.peer >= 0 ? communicators.find(comm) : nullptr;
  if (communicator == nullptr) return;
  sent_bytes += amount.sent;
  if (Amount* known = communicator->channels.find(channel.key())) [[likely]]
    return *known += amount;
  communicator->channels[channel.key()] = amount;
  if (++channel_count <= most_channels) return;
  add_up();
  has_lost_order = true;
}

void Traffic::add_receipt(std::uint64_t comm, int source, int tag, std::uint64_t bytes) {
  if (source < 0) return;
  ++sizes[std::bit_width(bytes)];
  add_message(comm, {false, source, tag}, {1, 0, bytes});
}

// Small sends share one handle. They are complete at once, so only the last needs to be kept.
void Traffic::add_request(std::uint64_t handle, const Request& request) {
  if (requests.size() >= 16 * most_handles) {
    requests = {};
    has_lost_order = true;
  }
  Request& slot = requests[handle];
  if (slot.receives) displaced[handle] = slot;
  slot = request;
}

void Traffic::start(const Call& call, std::uint64_t handle) {
  const Persistent* found = persistent.find(handle);
  if (found == nullptr) return;
  Request request = found->model;
  request.call = call.form.id;
  request.site = call.form.site(call.arguments);
  request.since = call.since;
  if (request.sends) add_message(request.comm, {true, request.dest, request.send_tag}, {1, request.sent_bytes, 0});
  if (found->kind == pmpi::Traffic::collective)
    add_collective(request, mpi::meaning_of(found->function).operation, found->received_bytes);
  add_request(handle, request);
}

void Traffic::complete(Ticks call_began, const pmpi::request_completed_fields& done) {
  const Request* found = requests.find(done.request);
  FlatMap<Request>& table = found != nullptr && found->since <= call_began ? requests : displaced;
  if (&table == &displaced) found = displaced.find(done.request);
  if (found == nullptr) return;
  const Request request = *found;
  table.erase(done.request);
  if (request.sends && done.outcome != pmpi::Outcome::done)
    add_message(request.comm, {true, request.dest, request.send_tag}, {UINT64_MAX, -request.sent_bytes, 0});
  if (!request.receives || done.outcome == pmpi::Outcome::cancelled) return;
  // MPICH leaves the status of an MPI_Isendrecv unset.
  const bool trusts_status = !request.sends;
  add_receipt(request.comm, request.source >= 0 || !trusts_status ? request.source : done.status_source,
              request.receive_tag >= 0 || !trusts_status ? request.receive_tag : done.status_tag,
              trusts_status ? done.received_bytes : 0);
}

void Traffic::add_up(const Communicator& communicator) {
  communicator.channels.for_each([&](std::uint64_t key, const Amount& amount) {
    const Channel channel = Channel::of(key);
    const int peer = communicator.peers().world_rank(channel.peer);
    if (peer < 0) return;
    (channel.is_send ? sent : received)[peer] += amount;
    if (!channel.is_send) totals[communicator.totals].messages += amount;
  });
}

void Traffic::add_up() {
  communicators.for_each([this](std::uint64_t handle, const Communicator& communicator) {
    add_up(communicator);
    communicators.find(handle)->channels = {};
  });
  channel_count = 0;
}

bool Traffic::is_sound() const {
  bool is_sound = true;
  communicators.for_each([&](std::uint64_t, const Communicator& each) { is_sound &= each.totals < totals.size(); });
  return is_sound;
}

}  // namespace hpctrace::summary
