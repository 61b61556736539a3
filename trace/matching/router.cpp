#include "trace/matching/router.hpp"

namespace hpctrace::trace {
namespace {

using Kind = Operation::Kind;

// What stands for an operation's pointers, which mean nothing in another process.
struct References {
  std::uint64_t communicator;
  std::uint32_t posted_type;  // One more than its index; 0 for none.
  std::uint32_t completed_type;
  bool has_groups;
};

std::uint32_t number_of(const Type* type) { return type != nullptr ? type->index + 1 : 0; }

}  // namespace

std::size_t Router::destination(const Operation& operation) const {
  const Communicator* in = operation.in.communicator;
  if (in == nullptr || operation.kind == Kind::receive) return workers_.index();
  if (operation.kind == Kind::send) return operation.peer >= 0 ? partition_.owner(operation.peer) : workers_.index();
  const std::uint64_t turn = (operation.sequence * 0x9e37'79b9) & UINT32_MAX;  // The golden ratio spreads them evenly.
  return partition_.owner(in->member(static_cast<int>(turn * in->size() >> 32)));
}

void Router::post(const OperationPtr& send) {
  send->sequence = ++sends_;
  routes_[destination(*send)].outgoing.push_back(send);
}

void Router::settle(const OperationPtr& operation) {
  // Most sends are over before they leave.
  if (operation->kind == Kind::collective || operation->is_abroad)
    routes_[destination(*operation)].outgoing.push_back(operation);
}

void Router::resend_pending() {
  for (Route& route : routes_) {
    for (const auto& [sequence, send] : route.abroad) {
      if (send->is_pending()) route.outgoing.push_back(send);
    }
  }
}

void Router::deliver(Communicators& communicators, MessageMatcher& messages, CollectiveMatcher& collectives) {
  PackBuffers buffers(workers_.size());
  for (std::size_t worker = 0; worker < routes_.size(); ++worker) {
    Route& route = routes_[worker];
    for (const OperationPtr& operation : route.outgoing) pack(route, operation, buffers[worker]);
    route.outgoing.clear();
  }
  buffers = workers_.all_to_all(std::move(buffers));
  for (std::size_t worker = 0; worker < routes_.size(); ++worker) {
    while (buffers[worker].has_more()) {
      const Operation operation = unpack(buffers[worker], communicators);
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

void Router::pack(Route& route, const OperationPtr& operation, PackBuffer& buffer) {
  const Communicator& in = *operation->in.communicator;
  const bool is_new = route.described.insert(&in).second;
  buffer.put(*operation,
             References{in.identity, number_of(operation->posted.type), number_of(operation->completed.type), is_new});
  if (is_new) buffer.put(*in.groups[0], *in.groups[1]);
  if (operation->kind == Kind::collective) {
    buffer.put(std::string(operation->collective));
  } else if (operation->is_pending()) {
    operation->is_abroad = true;
    route.abroad.emplace(operation->sequence, operation);
  } else if (operation->is_abroad) {
    route.abroad.erase(operation->sequence);
  }
}

Operation Router::unpack(PackBuffer& buffer, Communicators& communicators) {
  auto operation = buffer.take<Operation>();
  const auto references = buffer.take<References>();
  const auto groups = references.has_groups ? buffer.take<std::pair<Group, Group>>() : std::pair<Group, Group>();
  const Communicator& in = communicators.adopt(references.communicator, groups.first, groups.second);
  operation.in = {&in, in.is_inter() ? nullptr : in.groups[1]};
  const auto type_of = [this](std::uint32_t number) { return number != 0 ? &catalog_.types()[number - 1] : nullptr; };
  operation.posted.type = type_of(references.posted_type);
  operation.completed.type = type_of(references.completed_type);
  if (operation.kind == Kind::collective)
    operation.collective = *collective_names_.insert(buffer.take<std::string>()).first;
  return operation;
}

void Router::receive_send(Route& route, const Operation& send, MessageMatcher& messages) {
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

}  // namespace hpctrace::trace
