// What each type of event means to a summary, worked out once from a process's schema.
#pragma once

#include <map>
#include <memory>

#include "core/events/mpi_meanings.hpp"
#include "core/format/record.hpp"
#include "core/format/schema.hpp"

namespace hpctrace::summary {

// Where a thread's time goes. Waiting counts with the runtime in which it happens.
enum class Part : std::uint8_t { work, mpi, openmp, idle, unrecorded, device, unchanged };
inline constexpr std::size_t part_count = 6;

struct Form : EventType {
  // A scalar that only some types have. In the others it reads as 0.
  struct Slot {
    std::uint8_t index = 0;
    std::uint64_t mask = 0;

    explicit operator bool() const { return mask != 0; }
    std::uint64_t operator()(const std::uint64_t* scalars) const { return scalars[index] & mask; }
    [[nodiscard]] std::int32_t number(const std::uint64_t* scalars) const {
      return static_cast<std::int32_t>((*this)(scalars));
    }
    void set(Scalars& scalars, auto value) const {
      if (mask != 0) scalars.at(index) = bits_of(value);
    }
  };

  explicit Form(EventType type);

  bool is_plain_call = false;   // An _enter that needs only to be counted.
  Part part = Part::unchanged;  // Of the time inside the slice.
  const mpi::Meaning& meaning;
  bool moves_data = false;
  // Its record may still change while it is the last of its stream.
  bool is_provisional = false;
  // What tells slices of one type apart: the kind of a construct, or the name of a region.
  Slot variant;
  Slot site, comm, window, file, request, dest, source, send_tag, receive_tag, root, target_rank;
  Slot return_value, status_source, status_tag, sent_bytes, received_bytes;
};

class Forms {
 public:
  Forms();

  void add_schema_text(std::string_view text);
  // Null for an id that the schema lacks.
  const Form* operator()(EventId id) {
    const Form* form = known(id);
    return form != nullptr ? form : parse(id);
  }
  // Null also for one that has not come yet.
  [[nodiscard]] const Form* known(EventId id) const { return id < event_id_limit ? forms_[id].get() : nullptr; }
  const Form* find(const Declaration& event);

 private:
  const Form* parse(EventId id);

  // Most of MPI is never called, so a line is parsed when its event first comes.
  std::string schema_;
  std::vector<std::unique_ptr<Form>> forms_{event_id_limit};
};

}  // namespace hpctrace::summary
