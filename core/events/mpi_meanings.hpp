// What mpi.h cannot say about a function. The generator and the analyses both read it here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hpctrace::mpi {

enum class Role : std::uint8_t {
  plain,
  initialize,
  control,  // MPI_Pcontrol
  clock,    // MPI_Wtime
  send,
  receive,
  send_receive,
  probe,
  matched_probe,
  matched_receive,
  start,
  complete,
  cancel,
  free_request,
  collective,
  one_sided,
  file_access,
  open_file,
  name_communicator,
};

enum class Timing : std::uint8_t { blocking, nonblocking, persistent };

struct Meaning {
  Role role = Role::plain;
  Timing timing = Timing::blocking;
  // Without MPI_, _c and the marks of its timing: "Bcast" for MPI_Ibcast_c.
  std::string operation;
  // What filters call it.
  std::string_view group = "other";
  // C++, in the function's arguments: the Volume that it moves.
  std::string_view volume;
  // C++: true if the call was a poll and found nothing. Empty if it is no poll.
  std::string_view poll_failed;
  // In some MPI, its Fortran bindings do the work themselves and never call the C function.
  bool has_own_fortran = false;
  // Its handle arguments are read as well as written.
  bool updates_handle = false;
};

Meaning meaning_of(std::string_view function);

// The name that the MPI standard gives to the argument that a header calls `name`.
std::string standard_name(std::string_view function, std::string_view name);

// Whether its `const char*` arguments are sure to be strings.
bool takes_text_on_every_rank(std::string_view function);

// Whether the pointer `name` always receives one number.
bool is_number_output(std::string_view function, std::string_view name);

}  // namespace hpctrace::mpi
