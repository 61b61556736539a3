#include "output/export/otf2/mpi_records.hpp"

namespace hpctrace::output::exports::otf2 {
namespace {

using Kind = Operation::Kind;
using State = Operation::State;

// Empty for those that OTF2 has no name for: the neighbourhood collectives.
std::optional<OTF2_CollectiveOp> collective_named(std::string_view operation) {
  static const std::map<std::string_view, OTF2_CollectiveOp> all{
      {"Barrier", OTF2_COLLECTIVE_OP_BARRIER},
      {"Bcast", OTF2_COLLECTIVE_OP_BCAST},
      {"Scatter", OTF2_COLLECTIVE_OP_SCATTER},
      {"Scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
      {"Gather", OTF2_COLLECTIVE_OP_GATHER},
      {"Gatherv", OTF2_COLLECTIVE_OP_GATHERV},
      {"Reduce", OTF2_COLLECTIVE_OP_REDUCE},
      {"Allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
      {"Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
      {"Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
      {"Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
      {"Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
      {"Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
      {"Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
      {"Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
      {"Scan", OTF2_COLLECTIVE_OP_SCAN},
      {"Exscan", OTF2_COLLECTIVE_OP_EXSCAN}};
  const auto found = all.find(operation);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

LooseEnds::Key LooseEnds::key_of(const Operation& operation) {
  return {
      {operation.rank, operation.posted.thread}, operation.posted.enter, operation.kind, operation.peer, operation.tag};
}

void LooseEnds::add(std::span<const Operation* const> parts) {
  const auto is_early = [this](const Operation* part) { return part->posted.enter < window_begin_; };
  if (std::ranges::none_of(parts, is_early)) return;
  for (const Operation* part : parts) {
    if (!is_early(part)) ends_.insert(key_of(*part));
  }
}

void LooseEnds::on_message(const Operation& send, const Operation& receive, bool /*is_ordered*/) {
  add(std::array{&send, &receive});
}

void LooseEnds::on_collective(std::span<const trace::OperationPtr> parts) {
  std::vector<const Operation*> plain;
  for (const trace::OperationPtr& part : parts) plain.push_back(part.get());
  add(plain);
}

void MpiRecords::on_request(const trace::OperationPtr& posted) {
  const Operation& operation = *posted;
  if (!is_shown(operation) || (operation.kind == Kind::collective && !collective_named(operation.collective))) return;
  const trace::Call& call = operation.posted;
  Location& location = archive_.location({operation.rank, call.thread});
  const std::uint64_t id = ++last_request_;
  if (operation.kind == Kind::send) {
    location.write(OTF2_EvtWriter_MpiIsend, call.enter, peer_of(operation), comm_of(operation), operation.tag,
                   operation.sent_bytes, id);
  } else if (operation.kind == Kind::receive) {
    location.write(OTF2_EvtWriter_MpiIrecvRequest, call.enter, id);
  } else {
    location.write(OTF2_EvtWriter_NonBlockingCollectiveRequest, call.enter, id);
  }
  requests_.emplace(&operation, Request{posted, id});
}

std::optional<std::uint64_t> MpiRecords::take_request(const Operation& operation) {
  const auto taken = requests_.extract(&operation);
  return taken ? std::optional(taken.mapped().id) : std::nullopt;
}

void MpiRecords::on_operation(const Operation& operation) {
  const std::optional<std::uint64_t> request = take_request(operation);
  const trace::Call& call = operation.completed;
  if (call.type == nullptr || !selection_.has_time(call.exit) || !is_shown(operation)) return;
  Location& location = archive_.location({operation.rank, call.thread});
  if (operation.state == State::withdrawn) {
    if (request) location.write(OTF2_EvtWriter_MpiRequestCancelled, call.exit, *request);
  } else if (operation.kind == Kind::receive && operation.has_wildcard()) {
    return;  // The trace does not say what it took.
  } else if (request) {
    write_completion(operation, *request, location, call.exit);
  } else {
    write_blocking(operation, location, call.exit);
  }
}

void MpiRecords::write_blocking(const Operation& operation, Location& location, Time time) {
  if (operation.kind == Kind::send) {
    location.write(OTF2_EvtWriter_MpiSend, operation.posted.enter, peer_of(operation), comm_of(operation),
                   operation.tag, operation.sent_bytes);
  } else if (operation.kind == Kind::receive) {
    location.write(OTF2_EvtWriter_MpiRecv, time, peer_of(operation), comm_of(operation), operation.tag,
                   operation.received_bytes);
  } else if (const auto collective = collective_named(operation.collective)) {
    location.write(OTF2_EvtWriter_MpiCollectiveBegin, operation.posted.enter);
    location.write(OTF2_EvtWriter_MpiCollectiveEnd, time, *collective, comm_of(operation), peer_of(operation),
                   operation.sent_bytes, operation.received_bytes);
  }
}

void MpiRecords::write_completion(const Operation& operation, std::uint64_t request, Location& location, Time time) {
  if (operation.kind == Kind::send) {
    location.write(OTF2_EvtWriter_MpiIsendComplete, time, request);
  } else if (operation.kind == Kind::receive) {
    location.write(OTF2_EvtWriter_MpiIrecv, time, peer_of(operation), comm_of(operation), operation.tag,
                   operation.received_bytes, request);
  } else if (const auto collective = collective_named(operation.collective)) {
    location.write(OTF2_EvtWriter_NonBlockingCollectiveComplete, time, *collective, comm_of(operation),
                   peer_of(operation), operation.sent_bytes, operation.received_bytes, request);
  }
}

bool MpiRecords::is_shown(const Operation& operation) const {
  const trace::Communicator* communicator = operation.in.communicator;
  if (communicator == nullptr || communicator->size() == 0 || !selection_.has_rank(operation.rank) ||
      !selection_.has_time(operation.posted.enter) || loose_.contains(operation)) {
    return false;
  }
  if (operation.kind == Kind::collective) return true;
  if (operation.peer == trace::wildcard) return operation.kind == Kind::receive;
  return operation.peer >= 0 && selection_.has_rank(operation.peer);
}

OTF2_CommRef MpiRecords::comm_of(const Operation& operation) {
  return definitions_.communicator(*operation.in.communicator);
}

// OTF2 counts ranks within the communicator.
std::uint32_t MpiRecords::peer_of(const Operation& operation) {
  if (operation.kind == Kind::collective && operation.in.communicator->is_inter()) {
    if (operation.peer == operation.rank) return OTF2_COLLECTIVE_ROOT_SELF;
    const bool is_rooted = operation.pattern == mpi::Pattern::from_root || operation.pattern == mpi::Pattern::to_root;
    if (operation.peer < 0 && is_rooted) return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
  }
  const trace::Group& peers = *operation.in.peers;
  const auto [places, is_new] = places_.try_emplace(&peers);
  for (int member = 0; is_new && member < peers.size(); ++member) places->second[peers.world_rank(member)] = member;
  const auto found = places->second.find(operation.peer);
  return found != places->second.end() ? found->second : OTF2_COLLECTIVE_ROOT_NONE;
}

}  // namespace hpctrace::output::exports::otf2
