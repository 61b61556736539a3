// The MPI events that are not the two ends of a call. The generator declares those.
#pragma once

#include "core/events/user.hpp"

namespace hpctrace {
namespace pmpi {

enum class Traffic : std::uint8_t {
  send,
  receive,
  partitioned_send,
  partitioned_receive,
  collective,
  nonblocking_send,
  nonblocking_receive,
  start,
  cancel
};
enum class Outcome : std::uint8_t { done, cancelled, failed };

}  // namespace pmpi

template <>
inline constexpr const char* field_code<pmpi::Traffic> =
    "e8:send=0,receive=1,partitioned_send=2,partitioned_receive=3,collective=4,nonblocking_send=5,"
    "nonblocking_receive=6,start=7,cancel=8";
template <>
inline constexpr const char* field_code<pmpi::Outcome> = "e8:done=0,cancelled=1,failed=2";

namespace pmpi {

inline constexpr std::string_view provider = "hpctrace_mpi";

using I32 = std::int32_t;
using U64 = std::uint64_t;
inline constexpr unsigned base = first_mpi_event;

// clang-format off
// Definitions. No filter or pause drops them.
inline constexpr Event<I32, I32, I32, I32> constants{base + 0, "constants", unfiltered, "any_source any_tag proc_null root"};
inline constexpr Event<std::uint8_t, I32, I32, I32> comm_members{base + 1, "comm_members", unfiltered, "remote first stride count"};
inline constexpr Event<Hex64, Hex64, Text> comm_defined{base + 2, "comm_defined", unfiltered, "comm parent key"};
inline constexpr Event<Hex64, Text> comm_named{base + 3, "comm_named", unfiltered, "comm comm_name"};
inline constexpr Event<Hex64, Hex64> window_defined{base + 4, "window_defined", unfiltered, "win comm"};
inline constexpr Event<Hex64, Text> file_defined{base + 5, "file_defined", unfiltered, "fh filename"};
inline constexpr Event<Hex64, Traffic, Hex64, I32, I32, U64, U64, Text> request_defined{base + 6, "request_defined", unfiltered, "request kind comm peer tag sent_bytes received_bytes function"};

// Inside the call that starts or completes a request.
inline constexpr Event<Hex64> request_started{base + 7, "request_started", unfiltered, "request"};
inline constexpr Event<Hex64, Outcome, I32, I32, U64> request_completed{base + 8, "request_completed", unfiltered, "request outcome status_source status_tag received_bytes"};

// These two are updated in place, so their counters come first.
inline constexpr Event<U64, Duration, Duration, std::uint8_t, Hex64, I32, I32, Site, Text, List> failed_polls{base + 9, "failed_polls", unfiltered, "count busy span varied comm source tag site function requests"};
inline constexpr Event<U64, Traffic, Hex64, I32, I32> unrecorded{base + 10, "unrecorded", unfiltered, "count kind handle peer tag"};

// Made while reading, around each run of failed_polls.
inline constexpr Event<> polling_enter{base + 11, "polling_enter", unfiltered, ""};
inline constexpr Event<> polling_exit{base + 12, "polling_exit", unfiltered, ""};
// clang-format on

inline constexpr auto events = std::to_array<Declaration>(
    {constants, comm_members, comm_defined, comm_named, window_defined, file_defined, request_defined, request_started,
     request_completed, failed_polls, unrecorded, polling_enter, polling_exit});

inline constexpr unsigned first_call_event = base + 32;
inline constexpr std::size_t max_functions = (user::first_wrapped_event - first_call_event) / 2;
constexpr EventId enter_id(unsigned function) { return static_cast<EventId>(first_call_event + 2 * function); }

}  // namespace pmpi
}  // namespace hpctrace
