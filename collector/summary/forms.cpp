#include "collector/summary/forms.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::summary {
namespace {

const mpi::Meaning no_meaning;

bool is_mpi_call(const EventType& type) {
  return type.is_mpi() && type.shape != Shape::instant && !type.is_slice(pmpi::polling_enter);
}

// The first of these that the type has.
Form::Slot slot_of(const EventType& type, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const Field* field = type.find(name); field != nullptr && !field->is_variable())
      return {field->slot, UINT64_MAX};
  }
  return {};
}

Part part_of(const Form& form) {
  if (form.waits_for_device) return Part::device;
  if (form.is_mpi()) return form.meaning.is_local_query ? Part::unchanged : Part::mpi;
  if (!form.is_openmp() || form.is(omp::taskgroup_enter)) return Part::unchanged;
  const bool is_runtime = form.is(omp::parallel_enter, omp::teams_enter, omp::barrier_enter, omp::taskwait_enter,
                                  omp::taskgroup_wait_enter, omp::lock_wait_enter);
  return is_runtime ? Part::openmp : Part::work;
}

bool may_move_data(const mpi::Meaning& meaning) {
  using enum mpi::Role;
  if (meaning.timing == mpi::Timing::persistent) return false;
  return meaning.sends() || meaning.receives() || meaning.role == collective || meaning.role == one_sided ||
         meaning.role == file_access || meaning.role == free_request;
}

}  // namespace

Form::Form(EventType type)
    : EventType(std::move(type)),
      meaning(is_mpi_call(*this) ? mpi::meaning_of(stem) : no_meaning),
      moves_data(may_move_data(meaning)),
      is_provisional(is(pmpi::failed_polls, pmpi::unrecorded, sampling::blocking)),
      comm(slot_of(*this, {"comm"})),
      window(slot_of(*this, {"win"})),
      file(slot_of(*this, {"fh"})),
      request(slot_of(*this, {"request"})),
      dest(slot_of(*this, {"dest"})),
      source(slot_of(*this, {"source"})),
      send_tag(slot_of(*this, {"sendtag", "tag"})),
      receive_tag(slot_of(*this, {"recvtag", "tag"})),
      root(slot_of(*this, {"root"})),
      target_rank(slot_of(*this, {"target_rank"})),
      return_value(slot_of(*this, {mpi::field::return_value})),
      status_source(slot_of(*this, {mpi::field::status_source})),
      status_tag(slot_of(*this, {mpi::field::status_tag})),
      sent_bytes(slot_of(*this, {mpi::field::sent_bytes})),
      received_bytes(slot_of(*this, {mpi::field::received_bytes})) {
  for (const Field& field : fields) {
    if (field.kind == FieldKind::site) site = {field.slot, UINT64_MAX};
  }
  if (is_named() || (is_openmp() && !fields.empty() && fields.front().kind == FieldKind::enumeration))
    variant = {0, UINT32_MAX};
  if (shape != Shape::enter || is_core()) return;
  part = part_of(*this);
  is_plain_call = !is_openmp() && !is_named() && !waits_for_device && variable_count == 0 && !meaning.begins_world &&
                  !meaning.ends_world && !meaning.aborts && meaning.role != mpi::Role::complete;
}

Forms::Forms() { schema_ = "\n" + schema_line(core::schema) + "\n" + schema_text(core::provider, core::events); }

void Forms::add_schema_text(std::string_view text) { schema_ += text; }

const Form* Forms::parse(EventId id) {
  const std::size_t begin = id < event_id_limit ? schema_.find(fmt::format("\n{} ", id)) : std::string::npos;
  const std::size_t end = begin != std::string::npos ? schema_.find('\n', begin + 1) : begin;
  if (end == std::string::npos) return nullptr;
  try {
    EventType type = parse_event_type(std::string_view(schema_).substr(begin + 1, end - begin - 1));
    check_against_declaration(type);
    return (forms_[id] = std::make_unique<Form>(std::move(type))).get();
  } catch (const Error&) {
    return nullptr;  // The rest of this line was in a lost packet.
  }
}

const Form* Forms::find(const Declaration& event) {
  const std::string line = schema_line(event);
  const std::size_t name = schema_.find(fmt::format(" {} ", split(line, " ").at(1)));
  if (name == std::string::npos) return nullptr;
  const std::size_t begin = schema_.rfind('\n', name) + 1;
  const auto id = parse_number<EventId>(std::string_view(schema_).substr(begin, name - begin));
  const Form* form = id ? (*this)(*id) : nullptr;
  return form != nullptr && form->is(event) ? form : nullptr;
}

}  // namespace hpctrace::summary
