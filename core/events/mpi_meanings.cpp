#include "core/events/mpi_meanings.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "core/support/text.hpp"

namespace hpctrace::mpi {
namespace {

// `patterns` are globs, separated by spaces.
bool matches(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(split(patterns, " "), [&](std::string_view pattern) {
    if (pattern.find('*') == std::string_view::npos) return pattern == name;
    return fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), 0) == 0;
  });
}

std::string_view bare(std::string_view function) {
  function.remove_prefix(function.find('_') + 1);
  if (function.ends_with("_c")) function.remove_suffix(2);
  return function;
}

struct Operation {
  std::string_view names;
  Role role;
  std::string_view volume{};
  Pattern pattern = Pattern::none;
};

// Non-blocking (I...) and persistent (..._init) forms follow from these. pmpi/volumes.hpp defines the formulas.
// clang-format off
constexpr auto operations = std::to_array<Operation>({
    {"Init Init_thread Session_init", Role::initialize},
    {"Pcontrol", Role::control},
    {"Wtime", Role::clock},
    {"Send Bsend Ssend Rsend", Role::send, "sent_to(dest, count, datatype)"},
    {"Psend", Role::send, "sent_to(dest, partitions * count, datatype)"},
    {"Recv Precv", Role::receive},
    {"Sendrecv", Role::send_receive, "sent_to(dest, sendcount, sendtype)"},
    {"Sendrecv_replace", Role::send_receive, "sent_to(dest, count, datatype)"},
    {"Probe", Role::probe},
    {"Mprobe", Role::matched_probe},
    {"Mrecv", Role::matched_receive},
    {"Start Startall", Role::start},
    {"Wait Waitall Waitany Waitsome Test Testall Testany Testsome Request_get_status", Role::complete},
    {"Cancel", Role::cancel},
    {"Request_free", Role::free_request},

    {"Barrier", Role::collective, "Volume{}", Pattern::barrier},
    {"Bcast", Role::collective, "broadcast(comm, root, {count, datatype})", Pattern::from_root},
    {"Reduce", Role::collective, "reduce(comm, root, {count, datatype})", Pattern::to_root},
    {"Allreduce", Role::collective, "all_reduce({count, datatype})", Pattern::all_to_all},
    {"Scan", Role::collective, "all_reduce({count, datatype})", Pattern::scan},
    {"Exscan", Role::collective, "exclusive_scan(comm, {count, datatype})", Pattern::scan},
    {"Reduce_scatter", Role::collective, "reduce_scatter(comm, {recvcounts, datatype})", Pattern::reduce_scatter},
    {"Reduce_scatter_block", Role::collective, "reduce_scatter(comm, {recvcount, datatype})", Pattern::reduce_scatter},
    {"Gather", Role::collective, "gather(comm, root, sendbuf, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::to_root},
    {"Gatherv", Role::collective, "gather(comm, root, sendbuf, {sendcount, sendtype}, {recvcounts, recvtype})", Pattern::to_root},
    {"Scatter", Role::collective, "scatter(comm, root, recvbuf, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::from_root},
    {"Scatterv", Role::collective, "scatter(comm, root, recvbuf, {sendcounts, sendtype}, {recvcount, recvtype})", Pattern::from_root},
    {"Allgather", Role::collective, "all_gather(comm, sendbuf, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::all_to_all},
    {"Allgatherv", Role::collective, "all_gather(comm, sendbuf, {sendcount, sendtype}, {recvcounts, recvtype})", Pattern::all_to_all},
    {"Alltoall", Role::collective, "all_to_all(comm, sendbuf, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::all_to_all},
    {"Alltoallv", Role::collective, "all_to_all(comm, sendbuf, {sendcounts, sendtype}, {recvcounts, recvtype})", Pattern::all_to_all},
    {"Alltoallw", Role::collective, "all_to_all(comm, sendbuf, {sendcounts, sendtypes}, {recvcounts, recvtypes})", Pattern::all_to_all},
    {"Neighbor_allgather", Role::collective, "neighbour_gather(comm, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::neighbours},
    {"Neighbor_allgatherv", Role::collective, "neighbour_gather(comm, {sendcount, sendtype}, {recvcounts, recvtype})", Pattern::neighbours},
    {"Neighbor_alltoall", Role::collective, "neighbour_exchange(comm, {sendcount, sendtype}, {recvcount, recvtype})", Pattern::neighbours},
    {"Neighbor_alltoallv", Role::collective, "neighbour_exchange(comm, {sendcounts, sendtype}, {recvcounts, recvtype})", Pattern::neighbours},
    {"Neighbor_alltoallw", Role::collective, "neighbour_exchange(comm, {sendcounts, sendtypes}, {recvcounts, recvtypes})", Pattern::neighbours},

    {"Put Rput Accumulate Raccumulate", Role::one_sided, "sent_to(target_rank, origin_count, origin_datatype)"},
    {"Get Rget", Role::one_sided, "fetch(target_rank, MPI_NO_OP, {0, origin_datatype}, {origin_count, origin_datatype})"},
    {"Get_accumulate Rget_accumulate", Role::one_sided, "fetch(target_rank, op, {origin_count, origin_datatype}, {result_count, result_datatype})"},
    {"Fetch_and_op", Role::one_sided, "fetch(target_rank, op, {1, datatype}, {1, datatype})"},
    {"Compare_and_swap", Role::one_sided, "fetch(target_rank, MPI_REPLACE, {2, datatype}, {1, datatype})"},

    {"File_*_end", Role::plain},
    {"File_iread* File_read*_begin", Role::file_access, "Volume{0, bytes_of(count, datatype)}"},
    {"File_iwrite* File_write*_begin", Role::file_access, "Volume{bytes_of(count, datatype), 0}"},
    {"File_read*", Role::file_access, "Volume{0, transferred(count, *status)}"},
    {"File_write*", Role::file_access, "Volume{transferred(count, *status), 0}"},
    {"File_open", Role::open_file},
    {"Comm_set_name", Role::name_communicator},
});

// These two go by the name of the blocking form.
constexpr auto syncs = std::to_array<std::pair<std::string_view, Sync>>({
    {"Comm_dup Comm_dup_with_info Comm_split Comm_split_type Comm_create Cart_create Cart_sub Graph_create "
     "Dist_graph_create Dist_graph_create_adjacent Comm_idup* Comm_create_*group Intercomm_create* Intercomm_merge", Sync::communicator},
    {"Win_create Win_allocate Win_allocate_shared Win_create_dynamic Win_fence Win_free", Sync::window},
    {"File_open File_close File_sync File_set_view File_set_size File_set_info File_set_atomicity File_preallocate "
     "File_seek_shared File_*_all File_*_ordered File_*_begin", Sync::file},
    {"Win_post", Sync::expose},
    {"Win_start", Sync::access},
    {"Win_complete", Sync::end_access},
    {"Win_wait Win_test", Sync::end_exposure},
    {"Win_lock Win_lock_all", Sync::lock},
    {"Win_unlock Win_unlock_all", Sync::unlock},
    {"Win_flush*", Sync::flush},
});

constexpr auto traits = std::to_array<std::pair<std::string_view, bool Meaning::*>>({
    {"*gatherv Gatherv Scatterv *toallv *toallw", &Meaning::has_counts},
    {"Bsend", &Meaning::is_buffered},
    {"Wtime Wtick Comm_rank Comm_size Get_count*", &Meaning::is_local_query},
    {"Waitany Waitsome Testany Testsome", &Meaning::takes_any},
    {"Waitall Testall", &Meaning::takes_all},
    {"Finalize Comm_dup Comm_dup_with_info Comm_split* Comm_create Cart_create Cart_sub *raph_create* Win_create "
     "Win_create_dynamic Win_allocate* Win_fence Win_free File_open", &Meaning::needs_all},
    {"Comm_create_*group Intercomm_create* Intercomm_merge", &Meaning::gathers_new},
    {"File_*_begin File_*_end", &Meaning::is_split},
    {"Init Init_thread", &Meaning::begins_world},
    {"Finalize", &Meaning::ends_world},
    {"Abort", &Meaning::aborts},
});

constexpr auto polls = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Test Testall Testany Iprobe Improbe Request_get_status Win_test Parrived", "*flag == 0"},
    {"Testsome", "*outcount == 0"},
});

// Where headers depart from the standard: in which functions, the header's name, the standard's.
constexpr auto renamed = std::to_array<std::array<std::string_view, 3>>({
    {"*", "indx", "index"},
    {"Precv_init", "dest", "source"},
    {"Buffer_detach", "buffer", "buffer_addr"},
    {"Cart_create", "old_comm", "comm_old"},
    {"Cart_sub", "new_comm", "newcomm"},
    {"Comm_create_errhandler", "function", "comm_errhandler_fn"},
    {"File_create_errhandler", "function", "file_errhandler_fn"},
    {"Win_create_errhandler", "function", "win_errhandler_fn"},
    {"Session_create_errhandler", "function", "session_errhandler_fn"},
    {"Op_create", "function", "user_fn"},
    {"Comm_get_errhandler Session_get_errhandler", "erhandler", "errhandler"},
    {"Dist_graph_create", "nodes", "sources"},
    {"Dist_graph_create", "targets", "destinations"},
    {"Dist_graph_create", "newcomm", "comm_dist_graph"},
    {"Dist_graph_neighbors_count", "inneighbors", "indegree"},
    {"Dist_graph_neighbors_count", "outneighbors", "outdegree"},
    {"Intercomm_create", "bridge_comm", "peer_comm"},
    {"Intercomm_merge", "newintercomm", "newintracomm"},
    {"Rput", "target_cout", "target_count"},
    {"Rsend", "ibuf", "buf"},
    {"Type_dup", "type", "oldtype"},
    {"Type_* Mrecv Imrecv", "type", "datatype"},
    {"Type_get_contents", "mtype", "datatype"},
    {"Type_set_attr", "attr_val", "attribute_val"},
    {"Type_create_darray", "gsize_array", "array_of_gsizes"},
    {"Type_create_darray", "distrib_array", "array_of_distribs"},
    {"Type_create_darray", "darg_array", "array_of_dargs"},
    {"Type_create_darray", "psize_array", "array_of_psizes"},
    {"Type_create_struct", "array_of_block_lengths", "array_of_blocklengths"},
    {"Type_create_subarray", "size_array", "array_of_sizes"},
    {"Type_create_subarray", "subsize_array", "array_of_subsizes"},
    {"Type_create_subarray", "start_array", "array_of_starts"},
    {"T_category_get_index", "category_index", "cat_index"},
    {"T_category_changed", "stamp", "update_number"},
    {"Comm_create_from_group Intercomm_create_from_groups", "tag", "stringtag"},
});
// clang-format on

const Operation* find_operation(std::string_view name) {
  const auto* found =
      std::ranges::find_if(operations, [name](const Operation& row) { return matches(row.names, name); });
  return found == operations.end() ? nullptr : found;
}

std::string_view group_of(std::string_view name, Role role) {
  if (role == Role::collective) return "collectives";
  if ((role >= Role::send && role <= Role::free_request) || matches("Pready* Parrived", name)) return "point-to-point";
  if (role == Role::one_sided || name.starts_with("Win_")) return "one-sided";
  if (name.starts_with("File_")) return "io";
  return matches("Comm_* Intercomm_* Group_* Cart* Graph* Dist_graph_* Topo_test", name) ? "communicators" : "other";
}

Meaning work_out(std::string_view function) {
  const std::string_view name = bare(function);
  Meaning meaning;
  meaning.operation = name;
  const Operation* row = find_operation(name);
  if (row == nullptr) {
    const bool is_persistent = name.ends_with("_init");
    std::string blocking(is_persistent ? name.substr(0, name.size() - 5) : name);
    if (!is_persistent && name.size() > 1 && name[0] == 'I')
      blocking = static_cast<char>(name[1] - 'a' + 'A') + blocking.substr(2);
    row = find_operation(blocking);
    if (row != nullptr) {
      meaning.operation = blocking;
      meaning.timing = is_persistent ? Timing::persistent : Timing::nonblocking;
    }
  }
  if (row != nullptr) {
    meaning.role = row->role;
    meaning.volume = row->volume;
    meaning.pattern = row->pattern;
  }
  for (const auto& [names, sync] : syncs) {
    if (matches(names, meaning.operation)) meaning.sync = sync;
  }
  for (const auto& [names, trait] : traits) meaning.*trait = matches(names, meaning.operation);
  meaning.only_waits = matches("Wait* Barrier Probe Mprobe", name);
  for (const auto& [names, failed] : polls) {
    if (matches(names, name)) meaning.poll_failed = failed;
  }
  meaning.group = group_of(name, meaning.role);
  meaning.has_own_fortran = matches(
      "*_get_attr *_set_attr Attr_get Attr_put *_create_keyval Keyval_create *_create_errhandler "
      "Errhandler_create Op_create Type_match_size Info_get Info_get_nthkey Info_get_string",
      name);
  meaning.updates_handle = matches(
      "*_free Type_commit Comm_disconnect File_close Session_finalize Start Cancel Wait Test Mrecv Imrecv", name);
  return meaning;
}

}  // namespace

const Meaning& meaning_of(std::string_view function) {
  // Workers ask at every run of failed polls, and must not queue for the lock.
  thread_local std::map<std::string_view, const Meaning*> seen;
  if (const auto found = seen.find(function); found != seen.end()) return *found->second;
  static std::mutex lock;
  static std::map<std::string, Meaning> known;
  const std::lock_guard guard(lock);
  const auto [entry, is_new] = known.try_emplace(std::string(function));
  if (is_new) entry->second = work_out(function);
  return *(seen[entry->first] = &entry->second);
}

// MPICH's, Open MPI's and the standard ABI's. No MPI gives one of these to MPI_LOCK_SHARED.
bool is_exclusive_lock(int lock_type) { return lock_type == 234 || lock_type == 1 || lock_type == 301; }

std::string standard_name(std::string_view function, std::string_view name) {
  for (const auto& [functions, header, standard] : renamed) {
    if (header == name && matches(functions, bare(function))) return std::string(standard);
  }
  return std::string(name);
}

bool takes_text_on_every_rank(std::string_view function) {
  // These are ignored off the root, and may point anywhere there.
  return !matches("Comm_spawn* Comm_accept Comm_connect", bare(function));
}

bool is_number_output(std::string_view function, std::string_view name) {
  return !bare(function).starts_with("T_") &&
         matches("rank size flag count provided index outcount result newrank rank_source rank_dest errorclass *keyval",
                 name) &&
         !matches("Graph* *_free*", bare(function));
}

}  // namespace hpctrace::mpi
