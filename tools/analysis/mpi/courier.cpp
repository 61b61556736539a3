#include "tools/analysis/mpi/courier.hpp"

namespace hpctrace::analysis {
namespace {

using Kind = Operation::Kind;

// What stands for an operation's pointers, which mean nothing in another process.
struct References {
  std::uint64_t communicator;
  std::uint32_t posted_type;  // One more than its index; 0 for none.
  std::uint32_t completed_type;
  bool has_groups;
};

std::uint32_t number_of(const trace::Type* type) { return type != nullptr ? type->index + 1 : 0; }

}  // namespace

std::size_t Courier::destination(const Operation& operation) const {
  const Communicator* in = operation.in.communicator;
  if (in == nullptr || operation.kind == Kind::receive) return team_.place();
  if (operation.kind == Kind::send) return operation.peer >= 0 ? partition_.owner(operation.peer) : team_.place();
  const std::uint64_t turn = (operation.sequence * 0x9e37'79b9) & UINT32_MAX;  // The golden ratio spreads them evenly.
  return partition_.owner(in->member(static_cast<int>(turn * in->size() >> 32)));
}

void Courier::post(const OperationPtr& send) {
  send->sequence = ++sends_;
  routes_[destination(*send)].outgoing.push_back(send);
}

void Courier::settle(const OperationPtr& operation) {
  // Most sends are over before they leave.
  if (operation->kind == Kind::collective || operation->is_abroad)
    routes_[destination(*operation)].outgoing.push_back(operation);
}

void Courier::resend_pending() {
  for (Route& route : routes_) {
    for (const auto& [sequence, send] : route.abroad) {
      if (send->is_pending()) route.outgoing.push_back(send);
    }
  }
}

void Courier::deliver(Communicators& communicators, MessageMatcher& messages, CollectiveMatcher& collectives) {
  team::Parcels parcels(team_.size());
  for (std::size_t worker = 0; worker < routes_.size(); ++worker) {
    Route& route = routes_[worker];
    for (const OperationPtr& operation : route.outgoing) pack(route, operation, parcels[worker]);
    route.outgoing.clear();
  }
  parcels = team_.exchange(std::move(parcels));
  for (std::size_t worker = 0; worker < routes_.size(); ++worker) {
    while (parcels[worker].has_more()) {
      const Operation operation = unpack(parcels[worker], communicators);
      if (operation.kind == Kind::send) {
        receive_send(routes_[worker], operation, messages);
        continue;
      }
      const auto part = copy_of(operation);
      collectives.post(part);
      collectives.settle(part);
    }
  }
}

void Courier::pack(Route& route, const OperationPtr& operation, team::Parcel& parcel) {
  const Communicator& in = *operation->in.communicator;
  const bool is_new = route.described.insert(&in).second;
  parcel.put(*operation,
             References{in.identity, number_of(operation->posted.type), number_of(operation->completed.type), is_new});
  if (is_new) parcel.put(*in.groups[0], *in.groups[1]);
  if (operation->kind == Kind::collective) {
    parcel.put(std::string(operation->collective));
  } else if (operation->is_pending()) {
    operation->is_abroad = true;
    route.abroad.emplace(operation->sequence, operation);
  } else if (operation->is_abroad) {
    route.abroad.erase(operation->sequence);
  }
}

Operation Courier::unpack(team::Parcel& parcel, Communicators& communicators) {
  auto operation = parcel.take<Operation>();
  const auto references = parcel.take<References>();
  const auto groups = references.has_groups ? parcel.take<std::pair<Group, Group>>() : std::pair<Group, Group>();
  const Communicator& in = communicators.adopt(references.communicator, groups.first, groups.second);
  operation.in = {&in, in.is_inter() ? nullptr : in.groups[1]};
  const auto type_of = [this](std::uint32_t number) { return number != 0 ? &catalog_.types()[number - 1] : nullptr; };
  operation.posted.type = type_of(references.posted_type);
  operation.completed.type = type_of(references.completed_type);
  if (operation.kind == Kind::collective)
    operation.collective = *collective_names_.insert(parcel.take<std::string>()).first;
  return operation;
}

void Courier::receive_send(Route& route, const Operation& send, MessageMatcher& messages) {
  OperationPtr copy;
  if (send.is_abroad) {
    copy = std::move(route.copies.extract(send.sequence).mapped());
    const std::uint64_t own_sequence = copy->sequence;
    *copy = send;
    copy->sequence = own_sequence;
  } else {
    copy = copy_of(send);
    messages.post(copy);
  }
  if (send.is_pending()) {
    route.copies.emplace(send.sequence, copy);
  } else {
    messages.settle(copy);
  }
}

}  // namespace hpctrace::analysis
