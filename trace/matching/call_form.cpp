#include "trace/matching/call_form.hpp"

namespace hpctrace::trace {
namespace {

const mpi::Meaning no_meaning;

CallForm::Kind kind_of(const Type& type) {
  if (type.is_core()) return CallForm::Kind::core;
  if (!type.is_mpi() || type.is_slice(pmpi::polling_enter)) return CallForm::Kind::other;
  if (type.shape != Shape::instant) return type.shape == Shape::enter ? CallForm::Kind::enter : CallForm::Kind::exit;
  const bool happens = type.is(pmpi::request_started, pmpi::request_completed, pmpi::failed_polls, pmpi::unrecorded,
                               pmpi::epoch_members);
  return happens ? CallForm::Kind::other : CallForm::Kind::definition;
}

}  // namespace

// Arguments have the names that the MPI standard gives them, but for `rank`, which every event has already.
CallForm::CallForm(const Type& type)
    : kind(kind_of(type)),
      meaning(kind == Kind::enter || kind == Kind::exit ? mpi::meaning_of(type.stem) : no_meaning),
      orders_ranks(meaning.sync != mpi::Sync::none || meaning.role == mpi::Role::one_sided || meaning.is_split),
      comm(type, "comm", "comm_old"),
      new_comm(type, "newcomm", "newintercomm", "newintracomm"),
      window(type, "win"),
      file(type, "fh"),
      request(type, "request"),
      dest(type, "dest"),
      source(type, "source"),
      send_tag(type, "sendtag", "tag"),
      receive_tag(type, "recvtag", "tag"),
      root(type, "root"),
      target_rank(type, "target_rank"),
      lock_rank(type, "arg_rank"),
      lock_type(type, "lock_type"),
      requests(type, mpi::field::requests),
      return_value(type, mpi::field::return_value),
      flag(type, "flag"),
      status_source(type, mpi::field::status_source),
      status_tag(type, mpi::field::status_tag),
      sent_bytes(type, mpi::field::sent_bytes),
      received_bytes(type, mpi::field::received_bytes) {
  const auto require = [&](const auto&... fields) { (fields.require(type), ...); };
  if (kind == Kind::exit) require(return_value);
  if (kind != Kind::enter) return;
  if (meaning.sends()) require(comm, dest, send_tag);
  if (meaning.receives() || meaning.is_probe()) require(comm, source, receive_tag);
  if (meaning.role == mpi::Role::collective) require(comm);
  if (meaning.pattern == mpi::Pattern::from_root || meaning.pattern == mpi::Pattern::to_root) require(root);
  if (meaning.role == mpi::Role::one_sided) require(window, target_rank);
  if (meaning.sync == mpi::Sync::lock && lock_type) require(window, lock_rank);
  if (meaning.role == mpi::Role::file_access) require(file);
}

}  // namespace hpctrace::trace
