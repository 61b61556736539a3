// Tells the trace what each handle stands for, when the object is made. All of it is asked locally: the tool sends
// no message, so it cannot hang a job in which only some ranks load it.
#pragma once

#include <atomic>
#include <string>

#include "pmpi/call.hpp"
#include "pmpi/volumes.hpp"

namespace hpctrace::pmpi {

inline constexpr int no_root = MPI_UNDEFINED;

// Goes up whenever a communicator's or request's handle gets a meaning.
extern constinit std::atomic<std::uint64_t> handles_defined;

// Goes up whenever a group's handle loses its meaning.
extern constinit std::atomic<std::uint64_t> groups_freed;

// Does nothing, and returns false, before MPI_Init or for the second time.
bool begin_world() noexcept;
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
void begin_session(MPI_Session session) noexcept;
void end_session(MPI_Session session) noexcept;
#endif

// `model` has the same members as `comm`, and can be asked for them. `key` is what else tells it from its siblings.
void define_communicator(MPI_Comm comm, MPI_Comm model, MPI_Comm parent, const std::string& key) noexcept;
void name_communicator(MPI_Comm comm, const char* name) noexcept;
void define_window(MPI_Win window, MPI_Comm comm) noexcept;
void define_file(MPI_File file, const char* name, MPI_Comm comm) noexcept;
// Inside MPI_Win_post or MPI_Win_start.
void record_epoch_members(Call& call, MPI_Group group) noexcept;

// Persistent requests.
void define_send(MPI_Request request, bool partitioned, MPI_Comm comm, int destination, int tag,
                 Volume volume) noexcept;
void define_receive(MPI_Request request, bool partitioned, MPI_Comm comm, int source, int tag) noexcept;
void define_collective(MPI_Request request, const char* function, MPI_Comm comm, int root, Volume volume) noexcept;

}  // namespace hpctrace::pmpi
