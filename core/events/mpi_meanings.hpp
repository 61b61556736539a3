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

// Whom a collective's members need.
enum class Pattern : std::uint8_t { none, barrier, all_to_all, reduce_scatter, from_root, to_root, scan, neighbours };

// How a call that moves no message of its own depends on other ranks.
enum class Sync : std::uint8_t {
  none,
  // Gatherings: all members of the call's communicator, window or file make it, in one order.
  communicator,
  window,
  file,
  // One-sided epochs.
  expose,        // MPI_Win_post
  access,        // MPI_Win_start
  end_access,    // MPI_Win_complete
  end_exposure,  // MPI_Win_wait and MPI_Win_test
  lock,
  unlock,
  flush,
};

struct Meaning {
  Role role = Role::plain;
  Timing timing = Timing::blocking;
  Pattern pattern = Pattern::none;
  Sync sync = Sync::none;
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

  bool has_counts = false;      // A collective with a count for each rank: a member may have nothing to wait for.
  bool is_buffered = false;     // A send that never waits for its receiver.
  bool is_local_query = false;  // It takes no time to speak of.
  bool only_waits = false;      // It moves no data of its own, and blocks.
  bool takes_any = false;       // One of its requests is enough.
  bool takes_all = false;       // It needs all of several.
  bool needs_all = false;       // A gathering that no member leaves before all have come.
  bool gathers_new = false;     // A gathering of the members of the communicator that it makes.
  bool is_split = false;        // Either half of a split collective file access.
  bool begins_world = false;
  bool ends_world = false;
  bool aborts = false;

  [[nodiscard]] bool is_poll() const { return !poll_failed.empty(); }
  [[nodiscard]] bool is_probe() const { return role == Role::probe || role == Role::matched_probe; }
  [[nodiscard]] bool is_gathering() const { return sync >= Sync::communicator && sync <= Sync::file; }
  [[nodiscard]] bool sends() const { return role == Role::send || role == Role::send_receive; }
  // A matched probe takes the message out of the order, so it counts as the receive.
  [[nodiscard]] bool receives() const {
    return role == Role::receive || role == Role::send_receive || role == Role::matched_probe;
  }
};

// "MPI_Ibcast_c", say. The answer lasts as long as the process.
const Meaning& meaning_of(std::string_view function);

// From MPI_Win_lock's argument, in any MPI.
bool is_exclusive_lock(int lock_type);

// The functions that can end a request's life.
inline constexpr std::string_view request_enders =
    "MPI_Wait MPI_Waitall MPI_Waitany MPI_Waitsome MPI_Test MPI_Testall MPI_Testany MPI_Testsome MPI_Request_free";

// The fields that the generator adds to a call's arguments.
namespace field {
inline constexpr const char* site = "site";
inline constexpr const char* requests = "requests";
inline constexpr const char* return_value = "return_value";
inline constexpr const char* status_source = "status_source";
inline constexpr const char* status_tag = "status_tag";
inline constexpr const char* sent_bytes = "sent_bytes";
inline constexpr const char* received_bytes = "received_bytes";
}  // namespace field

// The name that the MPI standard gives to the argument that a header calls `name`.
std::string standard_name(std::string_view function, std::string_view name);

// Whether its `const char*` arguments are sure to be strings.
bool takes_text_on_every_rank(std::string_view function);

// Whether the pointer `name` always receives one number.
bool is_number_output(std::string_view function, std::string_view name);

}  // namespace hpctrace::mpi
