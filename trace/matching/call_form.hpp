// What one type of MPI event means, and where its fields are.
#pragma once

#include "core/events/mpi_meanings.hpp"
#include "trace/model/event.hpp"

namespace hpctrace::trace {

struct CallForm {
  enum class Kind : std::uint8_t {
    other,
    enter,
    exit,
    started,
    completed,
    polling,
    failed_polls,
    unrecorded,
    definition,
    core
  };

  explicit CallForm(const Type& type);

  [[nodiscard]] bool sends() const {
    return meaning.role == mpi::Role::send || meaning.role == mpi::Role::send_receive;
  }
  // A matched probe takes the message out of the order, so it counts as the receive.
  [[nodiscard]] bool receives() const {
    return meaning.role == mpi::Role::receive || meaning.role == mpi::Role::send_receive ||
           meaning.role == mpi::Role::matched_probe;
  }

  Kind kind = Kind::other;
  mpi::Meaning meaning;
  const Field* comm;
  const Field* window;
  const Field* dest;
  const Field* source;
  const Field* send_tag;
  const Field* receive_tag;
  const Field* root;
  const Field* request;
  const Field* requests;
  const Field* return_value;
  const Field* outcome;
  const Field* status_source;
  const Field* status_tag;
  const Field* sent_bytes;
  const Field* received_bytes;
};

}  // namespace hpctrace::trace
