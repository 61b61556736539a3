// What one type of MPI event means. A call's fields come from mpi.h and differ by function, so they are bound here.
#pragma once

#include "core/events/mpi_meanings.hpp"
#include "trace/model/event.hpp"

namespace hpctrace::trace {

// A field that only some calls have. In the others it reads as 0 or empty.
template <class T>
class CallField {
 public:
  // The first of these that the type has.
  CallField(const Type& type, std::string_view name, auto... other_names) : name_(name), field_(type.find(name)) {
    ((field_ = field_ != nullptr ? field_ : type.find(other_names)), ...);
    if (field_ != nullptr && field_->is_variable() != VariableField<T>) field_ = nullptr;
  }

  explicit operator bool() const { return field_ != nullptr; }
  Read<T> operator()(const Event& event) const {
    if (field_ == nullptr) return {};
    if constexpr (VariableField<T>) {
      return Read<T>{event.values.variables[field_->slot]};
    } else {
      return read_scalar<T>(event.values.scalars[field_->slot]);
    }
  }
  void require(const Type& type) const {
    if (field_ == nullptr) throw missing_field(type, name_);
  }

 private:
  std::string_view name_;
  const Field* field_;
};

struct CallForm {
  enum class Kind : std::uint8_t { other, enter, exit, definition, core };

  // Throws Error if the call lacks a field that its meaning needs.
  explicit CallForm(const Type& type);

  Kind kind = Kind::other;
  const mpi::Meaning& meaning;
  bool orders_ranks;  // A gathering, or any call in a window's epochs.
  CallField<Hex64> comm, new_comm, window, file, request;
  CallField<I32> dest, source, send_tag, receive_tag, root, target_rank, lock_rank, lock_type;
  CallField<List> requests;
  CallField<U32> return_value;
  CallField<I32> flag, status_source, status_tag;
  CallField<U64> sent_bytes, received_bytes;
};

}  // namespace hpctrace::trace
