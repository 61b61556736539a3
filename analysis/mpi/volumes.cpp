#include "analysis/mpi/volumes.hpp"

#include <bit>

namespace hpctrace::analysis {
namespace {

void add_to(Volumes::Amount& amount, std::uint64_t sent, std::uint64_t received) {
  ++amount.count;
  amount.sent += sent;
  amount.received += received;
}

void add_to(Volumes::Amount& amount, const Volumes::Amount& more) {
  amount.count += more.count;
  amount.sent += more.sent;
  amount.received += more.received;
}

}  // namespace

void Volumes::include(const Volumes& part, std::span<const std::uint32_t> ids) {
  for (const auto& [ranks, amount] : part.messages) add_to(messages[ranks], amount);
  for (const auto& [ranks, amount] : part.unreceived) add_to(unreceived[ranks], amount);
  for (std::size_t bits = 0; bits < sizes.size(); ++bits) sizes.at(bits) += part.sizes.at(bits);
  clock_violations += part.clock_violations;
  for (const auto& [key, amount] : part.collectives) {
    Collective& total = collectives[{ids[key.first], key.second}];
    add_to(total, amount);
    total.matched += amount.matched;
  }
  for (const auto& [id, amount] : part.messages_by_communicator) add_to(messages_by_communicator[ids[id]], amount);
  for (const auto& [ranks, amount] : part.one_sided) add_to(one_sided[ranks], amount);
  for (const auto& [name, amount] : part.files) add_to(files[name], amount);
}

void MatchedVolumes::on_message(const Operation& send, const Operation& receive, bool is_ordered) {
  if (!selection_.has_time(send.posted.enter) || !(selection_.has_rank(send.rank) || selection_.has_rank(receive.rank)))
    return;
  add_to(volumes_.messages[{send.rank, receive.rank}], send.sent_bytes, receive.received_bytes);
  add_to(volumes_.messages_by_communicator[send.in.communicator->id], send.sent_bytes, receive.received_bytes);
  ++volumes_.sizes.at(std::bit_width(receive.received_bytes));
  if (is_ordered && receive.completed.exit < send.posted.enter) ++volumes_.clock_violations;
}

void MatchedVolumes::on_unreceived(const Operation& send) {
  if (selection_.has_time(send.posted.enter) && (selection_.has_rank(send.rank) || selection_.has_rank(send.peer)))
    add_to(volumes_.unreceived[{send.rank, send.peer}], send.sent_bytes, 0);
}

void MatchedVolumes::on_collective(std::span<const OperationPtr> parts) {
  if (std::ranges::none_of(parts, [this](const OperationPtr& part) { return is_selected(*part); })) return;
  ++volumes_.collectives[{parts.front()->in.communicator->id, std::string(parts.front()->collective)}].matched;
}

void MatchedVolumes::on_operation(const Operation& operation) {
  if (operation.kind != Operation::Kind::collective || operation.state == Operation::State::withdrawn ||
      operation.in.communicator == nullptr || !is_selected(operation))
    return;
  add_to(volumes_.collectives[{operation.in.communicator->id, std::string(operation.collective)}], operation.sent_bytes,
         operation.received_bytes);
}

AccessVolumes::Form::Form(const trace::Type& type)
    : CallForm(type),
      matters(type.is(pmpi::file_defined) || meaning.role == mpi::Role::file_access ||
              meaning.role == mpi::Role::one_sided) {}

void AccessVolumes::add(const Event& event, const CallForm& form) {
  if (const auto file = event.get_if<pmpi::file_defined>()) {
    file_names_[{event.rank, file->fh}] = file->filename;
    return;
  }
  const bool is_file = form.meaning.role == mpi::Role::file_access;
  auto& [target, file] = subjects_[{event.rank, event.thread}];
  if (form.kind == CallForm::Kind::enter) {
    const Group* peers = communicators_.window(event.rank, form.window(event)).in.peers;
    target = peers != nullptr ? peers->world_rank(form.target_rank(event)) : stranger;
    file = form.file(event);
  } else if (form.return_value(event) == 0 && (is_file || target >= 0) && selection_.has_rank(event.rank) &&
             selection_.has_time(event.time)) {
    add_to(is_file ? volumes_.files[file_names_[{event.rank, file}]] : volumes_.one_sided[{event.rank, target}],
           form.sent_bytes(event), form.received_bytes(event));
  }
}

}  // namespace hpctrace::analysis
