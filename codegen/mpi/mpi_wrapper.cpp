#include "codegen/mpi/mpi_wrapper.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/header/field_name.hpp"
#include "core/events/mpi_meanings.hpp"
#include "core/support/file.hpp"

namespace hpctrace::generator {
namespace {

using mpi::Role;
using mpi::Timing;
using Kind = CType::Kind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_handle(const CType& type) {
  return is_one_of(type.spelling, {"MPI_Comm", "MPI_Datatype", "MPI_Errhandler", "MPI_File", "MPI_Group", "MPI_Info",
                                   "MPI_Message", "MPI_Op", "MPI_Request", "MPI_Session", "MPI_Win"});
}

std::string field_type(const CType& type) {
  const bool wide = type.size > 4;
  if (is_handle(type)) return wide ? "Hex64" : "Hex32";
  switch (type.kind) {
    case Kind::signed_integer: return wide ? "std::int64_t" : "std::int32_t";
    case Kind::unsigned_integer: return wide ? "std::uint64_t" : "std::uint32_t";
    case Kind::real: return "double";
    case Kind::pointer:
    case Kind::array: return "Hex64";
    default: throw Error("no field type for " + type.spelling);
  }
}

struct FieldList {
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> values;

  void add(const std::string& name, std::string type, std::string value) {
    names.push_back(name);
    types.push_back(std::move(type));
    values.push_back(std::move(value));
  }
  void add(const std::string& name, const CType& type, const std::string& value) {
    add(name, field_type(type), fmt::format("as<{}>({})", field_type(type), value));
  }
};

// Lines of a wrapper's body, by where they go.
struct Steps {
  std::string first;       // Before anything else.
  std::string prepare;     // Before the call, if it is recorded.
  std::string before;      // Just before the call, recorded or not.
  std::string conclude;    // After it, if it is recorded.
  std::string unrecorded;  // Instead of all that, if it is not.
  std::string last;        // At the end, recorded or not.
};

class Planner {
 public:
  explicit Planner(Function function) : function_(std::move(function)), meaning_(mpi::meaning_of(function_.name)) {
    for (Parameter& parameter : function_.parameters)
      parameter.name = mpi::standard_name(function_.name, parameter.name);
    returns_code_ = function_.result.spelling == "int" && !function_.name.ends_with("_toint");
    exit_.add(mpi::field::return_value, function_.result, "returned");
    for (const Parameter& parameter : function_.parameters) add_argument(parameter);
    add_meaning();
    add_synchronisation();
    add_definitions();
    enter_.add(mpi::field::site, "Site", "call.find_path()");
  }

  [[nodiscard]] Wrapper result(std::size_t index) const;

 private:
  [[nodiscard]] const Parameter* find(std::string_view name) const {
    const auto found = std::ranges::find(function_.parameters, name, &Parameter::name);
    return found == function_.parameters.end() ? nullptr : &*found;
  }
  // The first of the arguments that the function has, or `otherwise`.
  [[nodiscard]] std::string pick(std::initializer_list<const char*> names, const char* otherwise) const {
    const auto* found = std::ranges::find_if(names, [this](const char* name) { return find(name) != nullptr; });
    return found == names.end() ? otherwise : *found;
  }

  void add_argument(const Parameter& parameter);
  void add_meaning();
  void add_volume(bool receives);
  void add_status();
  void add_point_to_point();
  void add_completion();
  void add_synchronisation();
  void add_definitions();
  [[nodiscard]] bool is_query() const;

  Function function_;
  mpi::Meaning meaning_;
  bool returns_code_ = false;
  FieldList enter_;
  FieldList exit_;
  Steps steps_;
};

void Planner::add_argument(const Parameter& parameter) {
  const std::string& name = parameter.name;
  const std::string field = field_name(name);
  const bool points_to_handle =
      is_handle(parameter.pointee) && !name.starts_with("array_of") && !name.ends_with("types");
  if (parameter.type.spelling == "const char *" && mpi::takes_text_on_every_rank(function_.name)) {
    enter_.add(field, "Text", fmt::format("text({})", name));
  } else if (points_to_handle && meaning_.updates_handle && !(meaning_.operation == "Mrecv" && name == "request")) {
    enter_.add(field, parameter.pointee, fmt::format("value_at({}, true)", name));
  } else {
    enter_.add(field, parameter.type, name);
    const bool points_to_number =
        parameter.pointee.kind == Kind::signed_integer && mpi::is_number_output(function_.name, name);
    if (returns_code_ && (points_to_handle || points_to_number)) {
      exit_.add(field, parameter.pointee, fmt::format("value_at({}, succeeded)", name));
    }
  }
}

void Planner::add_volume(bool receives) {
  steps_.conclude += fmt::format("const Volume volume = succeeded ? {} : Volume{{}};\n", meaning_.volume);
  exit_.add(mpi::field::sent_bytes, "std::uint64_t", "volume.sent");
  if (receives) exit_.add(mpi::field::received_bytes, "std::uint64_t", "volume.received");
}

void Planner::add_status() {
  steps_.first += "const StatusArgument own_status(status);\n";
  const std::string found = !meaning_.is_poll() ? "true" : fmt::format("succeeded && !({})", meaning_.poll_failed);
  steps_.conclude += fmt::format("const Arrival arrival = arrival_in(*status, returned, {});\n", found);
  exit_.add(mpi::field::status_source, "std::int32_t", "arrival.source");
  exit_.add(mpi::field::status_tag, "std::int32_t", "arrival.tag");
  exit_.add(mpi::field::received_bytes, "std::uint64_t", "arrival.bytes");
}

void Planner::add_point_to_point() {
  const bool sends = meaning_.sends();
  const bool has_status = find("status") != nullptr;
  const std::string send_tag = pick({"sendtag"}, "tag");
  const std::string receive_tag = pick({"recvtag"}, "tag");
  if (sends) add_volume(false);
  if (has_status) add_status();

  if (meaning_.timing == Timing::persistent) {
    const bool partitioned = find("partitions") != nullptr;
    steps_.last += sends
                       ? fmt::format("if (succeeded) define_send(*request, {}, comm, dest, tag, {});\n", partitioned,
                                     meaning_.volume)
                       : fmt::format("if (succeeded) define_receive(*request, {}, comm, source, tag);\n", partitioned);
    return;
  }
  const bool has_request = find("request") != nullptr;
  if (sends)
    steps_.unrecorded += fmt::format("if (succeeded) count_send(comm, dest, {}, {});\n", send_tag, has_request);
  if (meaning_.receives() && has_status) {
    const std::string found = !meaning_.is_poll() ? "true" : "succeeded && *flag != 0";
    steps_.unrecorded += fmt::format("count_arrival(comm, arrival_in(*status, returned, {}));\n", found);
  } else if (meaning_.receives()) {
    steps_.unrecorded += fmt::format("if (succeeded) count_posted_receive(comm, source, {});\n", receive_tag);
  }
}

void Planner::add_completion() {
  const std::string count = pick({"count", "incount"}, "1");
  const std::string status = pick({"array_of_statuses"}, "status");
  const bool by_value = meaning_.operation == "Request_get_status";
  const std::string requests = pick({"array_of_requests"}, by_value ? "&request" : "request");
  steps_.prepare += fmt::format("Completions completions({}, {}, {}, {});\n", count, requests, status,
                                status == "status" ? "1" : count);
  if (count != "1") enter_.add(mpi::field::requests, "List", "completions.awaited()");

  const std::string done = find("flag") != nullptr ? "flag" : "nullptr";
  if (find("outcount") != nullptr) {
    steps_.conclude += "completions.record_some(call, returned, outcount, array_of_indices);\n";
  } else if (find("index") != nullptr) {
    steps_.conclude += fmt::format("completions.record_any(call, returned, {}, index);\n", done);
  } else {
    steps_.conclude += fmt::format("completions.record_all(call, returned, {});\n", done);
  }
}

void Planner::add_meaning() {
  const std::string started = find("count") != nullptr ? "count, array_of_requests" : "1, request";
  switch (meaning_.role) {
    case Role::send:
    case Role::receive:
    case Role::send_receive:
    case Role::probe:
    case Role::matched_probe:
    case Role::matched_receive: return add_point_to_point();
    case Role::complete: return add_completion();
    case Role::start:
      steps_.conclude += fmt::format("if (succeeded) record_starts(call, {});\n", started);
      steps_.unrecorded += fmt::format("if (succeeded) count_starts({});\n", started);
      return;
    case Role::cancel:
      steps_.first += "has_cancelled = true;\n";
      steps_.unrecorded += "count_cancel();\n";
      return;
    case Role::collective:
      add_volume(true);
      if (meaning_.timing == Timing::persistent) {
        steps_.last += fmt::format("if (succeeded) define_collective(*request, \"{}\", comm, {}, {});\n",
                                   function_.name, pick({"root"}, "no_root"), meaning_.volume);
      } else {
        steps_.unrecorded += "if (succeeded) count_collective(comm);\n";
      }
      return;
    case Role::file_access:
      if (find("status") != nullptr) steps_.prepare += "const StatusArgument own_status(status);\n";
      return add_volume(true);
    case Role::one_sided: return add_volume(true);
    case Role::control:
      steps_.first += "if (level == 1) set_paused_by_program(false);\n";
      steps_.last += "if (level == 0) set_paused_by_program(true);\n";
      return;
    default: return;
  }
}

void Planner::add_synchronisation() {
  if (meaning_.sync == mpi::Sync::expose || meaning_.sync == mpi::Sync::access)
    steps_.conclude += "if (succeeded) record_epoch_members(call, group);\n";
  if (meaning_.operation == "Group_free") steps_.first += "++groups_freed;\n";

  // No call follows on an object that is freed, so there is no order to keep.
  if (!meaning_.is_gathering() || meaning_.gathers_new || meaning_.updates_handle) return;
  const std::string object = pick({"comm", "comm_old", "win"}, "fh");
  const char* kind = object == "fh" ? "file" : object == "win" ? "window" : "comm";
  // A filter hides it on all ranks alike.
  steps_.unrecorded +=
      fmt::format("if (succeeded && !call.is_filtered()) count_unrecorded(Traffic::{}_gathering, handle({}), 0, 0);\n",
                  kind, object);
}

void Planner::add_definitions() {
  std::string definition;
  if (meaning_.role == Role::initialize)
    definition = find("session") != nullptr ? "begin_session(*session)" : "begin_world()";
  if (meaning_.role == Role::open_file) definition = "define_file(*fh, filename, comm)";
  if (meaning_.role == Role::name_communicator) definition = "name_communicator(comm, comm_name)";
  if (meaning_.ends_world) definition = "mark_finalized()";
  if (meaning_.aborts) steps_.before += "prepare_abort();\n";
  if (meaning_.operation == "Session_finalize") steps_.first += "end_session(value_at(session, true));\n";
  for (const Parameter& parameter : function_.parameters) {
    if (meaning_.updates_handle) break;
    if (parameter.pointee.spelling == "MPI_Win") definition = fmt::format("define_window(*{}, comm)", parameter.name);
    if (parameter.pointee.spelling != "MPI_Comm") continue;
    // The two sides of a new intercommunicator come from different parents. A copy in the making cannot be asked.
    const bool joins_groups = is_one_of(meaning_.operation, {"Intercomm_create", "Comm_accept", "Comm_connect"});
    const std::string parent =
        joins_groups ? "MPI_COMM_NULL" : pick({"comm", "comm_old", "intercomm"}, "MPI_COMM_NULL");
    const bool makes_parent = parent == parameter.name;
    const std::string key =
        meaning_.operation == "Comm_create_group" ? "std::to_string(tag)" : pick({"stringtag"}, "\"\"");
    definition = fmt::format("define_communicator(*{0}, {1}, {2}, {3})", parameter.name,
                             meaning_.operation.starts_with("Comm_idup") ? "comm" : "*" + parameter.name,
                             makes_parent ? "MPI_COMM_NULL" : parent, key);
  }
  if (!definition.empty()) steps_.last += fmt::format("if (succeeded) {};\n", definition);
}

// It involves no other rank, and nothing in the trace depends on it.
bool Planner::is_query() const {
  return is_one_of(meaning_.group, {"other", "communicators"}) && steps_.before.empty() && steps_.last.empty() &&
         !is_one_of(meaning_.operation, {"Group_free", "Comm_free", "Comm_disconnect", "Session_finalize"});
}

Wrapper Planner::result(std::size_t index) const {
  const auto joined = [](const std::vector<std::string>& items, const char* glue) {
    return fmt::format("{}", fmt::join(items, glue));
  };
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;
  for (const Parameter& parameter : function_.parameters) {
    declarations.push_back(fmt::format("Argument<{}> {}", parameter.type.spelling, parameter.name));
    arguments.push_back(parameter.name);
  }
  // Other tools give MPI_Pcontrol more arguments. Pass on what the registers hold.
  for (int extra = 1; function_.is_variadic && extra <= 5; ++extra) {
    declarations.push_back(fmt::format("void* extra{}", extra));
    arguments.push_back(fmt::format("extra{}", extra));
  }
  const bool is_clock = meaning_.role == Role::clock;
  const char* polled = meaning_.is_probe()               ? "comm, source, tag"
                       : meaning_.role == Role::complete ? "completions.awaited()"
                                                         : "";
  const bool is_hot = meaning_.group == "point-to-point" || meaning_.timing == Timing::blocking
                          ? meaning_.role != Role::plain || is_one_of(meaning_.operation, {"Comm_rank", "Comm_size"})
                          : false;
  return {.is_poll = is_clock || meaning_.is_poll(),
          .pieces = {
              {"name", function_.name},
              {"index", std::to_string(index)},
              {"group", std::string(meaning_.group)},
              {"result", function_.result.spelling},
              {"attributes", is_hot && meaning_.role != Role::file_access ? "gnu::flatten" : "gnu::cold"},
              {"parameters", joined(declarations, ", ")},
              {"arguments", joined(arguments, ", ")},
              {"succeeded", returns_code_ ? "returned == MPI_SUCCESS" : "true"},
              {"enter_types", joined(enter_.types, ", ")},
              {"enter_names", joined(enter_.names, " ")},
              {"enter_values", joined(enter_.values, ", ")},
              {"exit_types", joined(exit_.types, ", ")},
              {"exit_names", joined(exit_.names, " ")},
              {"exit_values", joined(exit_.values, ", ")},
              {"first", steps_.first},
              {"prepare", steps_.prepare},
              {"before", steps_.before},
              {"conclude", steps_.conclude},
              {"unrecorded", steps_.unrecorded},
              {"last", steps_.last},
              {"found_nothing", is_clock ? "is_polling(call)" : std::string(meaning_.poll_failed)},
              {"polled", polled},
              {"is_query", is_query() ? "true" : "false"},
              {"own_fortran", meaning_.has_own_fortran ? "true" : "false"},
          }};
}

}  // namespace

Wrapper plan_wrapper(const Function& function, std::size_t index) { return Planner(function).result(index); }

}  // namespace hpctrace::generator
