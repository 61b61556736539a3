// One process's messages, collectives and accesses, counted without their other ends. A message counts for the matrix
// where it is received. The counts by channel and the live requests later let `where` prove a deadlock.
#pragma once

#include "collector/summary/flat_map.hpp"
#include "collector/summary/forms.hpp"
#include "core/format/values.hpp"
#include "core/support/clock.hpp"

namespace hpctrace::summary {

struct Amount {
  std::uint64_t count = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;

  void operator+=(const Amount& more) { *this = {count + more.count, sent + more.sent, received + more.received}; }
  static auto members(auto& self) { return std::tie(self.count, self.sent, self.received); }
};

// World ranks, as runs of first, stride and count.
struct Group {
  std::vector<std::array<std::int32_t, 3>> runs;

  [[nodiscard]] std::int64_t size() const;
  // Negative for one that is not known.
  [[nodiscard]] int world_rank(int member) const;
  static auto members(auto& self) { return std::tie(self.runs); }
};

// What has gone through a communicator, also one that is freed.
struct CommunicatorTotals {
  std::uint64_t identity = 0;  // The same on all members. 0 for all those that found no room.
  std::string name;
  Ticks defined{};
  std::int64_t size = 0;
  bool is_inter = false;
  Amount messages{};
  std::map<std::string, Amount, std::less<>> collectives{};

  static auto members(auto& self) {
    return std::tie(self.identity, self.name, self.defined, self.size, self.is_inter, self.messages, self.collectives);
  }
};

struct Traffic {
  // A peer as the communicator numbers it, a tag, and the direction.
  struct Channel {
    bool is_send;
    std::int32_t peer;
    std::int32_t tag;

    static Channel of(std::uint64_t key) {
      return {key >> 63 != 0, static_cast<std::int32_t>(key >> 32 & INT32_MAX), static_cast<std::int32_t>(key)};
    }
    [[nodiscard]] std::uint64_t key() const {
      return std::uint64_t{is_send} << 63 | bits_of(peer) << 32 | bits_of(tag);
    }
  };
  struct Communicator {
    std::uint64_t identity = 0;
    bool is_world = false;
    std::string name;
    Group local;
    Group remote;
    std::uint32_t totals = 0;
    std::uint64_t collectives = 0;
    FlatMap<Amount> channels;  // Sends that were posted, and receives that are complete.

    [[nodiscard]] const Group& peers() const { return remote.runs.empty() ? local : remote; }
    static auto members(auto& self) {
      return std::tie(self.identity, self.is_world, self.name, self.local, self.remote, self.totals, self.collectives,
                      self.channels);
    }
  };
  struct Request {
    EventId call = 0;  // Of the _enter that made or started it.
    std::uint64_t site = 0;
    Ticks since{};
    std::uint64_t comm = 0;
    bool sends = false;
    bool receives = false;
    std::int32_t dest = 0;
    std::int32_t send_tag = 0;
    std::int32_t source = 0;  // Or the root.
    std::int32_t receive_tag = 0;
    std::uint64_t sent_bytes = 0;
    std::uint64_t collective = 0;  // Its place among its communicator's, from 1.

    static auto members(auto& self) {
      return std::tie(self.call, self.site, self.since, self.comm, self.sends, self.receives, self.dest, self.send_tag,
                      self.source, self.receive_tag, self.sent_bytes, self.collective);
    }
  };
  struct Persistent {
    Request model;
    pmpi::Traffic kind{};
    std::uint64_t received_bytes = 0;
    std::string function;

    static auto members(auto& self) { return std::tie(self.model, self.kind, self.received_bytes, self.function); }
  };
  // The open call that an event belongs to.
  struct Call {
    const Form& form;
    const std::uint64_t* arguments;
    Ticks since;
  };

  void define(const Form& form, Ticks time, Values values);
  void conclude(const Call& call, const Form& exit, Ticks time, const std::uint64_t* results) {
    // MPI_PROC_NULL.
    if (call.form.meaning.role == mpi::Role::send && call.form.dest.number(call.arguments) < 0) return;
    add(call, exit, time, results);
  }
  void start(const Call& call, std::uint64_t handle);
  void complete(Ticks call_began, const pmpi::request_completed_fields& done);
  // Moves the counts by channel into `sent`, `received` and the communicators' totals.
  void add_up();
  [[nodiscard]] bool is_sound() const;

  static auto members(auto& self) {
    return std::tie(self.sent, self.received, self.one_sided, self.sizes, self.files, self.totals, self.sent_bytes,
                    self.has_lost_order, self.communicators, self.requests, self.displaced, self.persistent,
                    self.windows, self.file_names, self.made, self.next_groups, self.channel_count);
  }

  // By world rank.
  std::map<int, Amount> sent;
  std::map<int, Amount> received;
  std::map<int, Amount> one_sided;
  std::array<std::uint64_t, 65> sizes{};  // By the number of bits.
  std::map<std::string, Amount> files;
  std::vector<CommunicatorTotals> totals;
  std::uint64_t sent_bytes = 0;
  bool has_lost_order = false;  // The channels no longer tell which message a receive takes.

  // By handle.
  FlatMap<Communicator> communicators;
  FlatMap<Request> requests;
  FlatMap<Request> displaced;  // Receives whose handle has come back on another thread before their end was recorded.
  FlatMap<Persistent> persistent;
  FlatMap<Group> windows;
  FlatMap<std::string> file_names;

  FlatMap<std::uint64_t> made;  // Communicators, by a hash of parent, key and members.
  std::array<Group, 2> next_groups;
  std::size_t channel_count = 0;

 private:
  void add(const Call& call, const Form& exit, Ticks time, const std::uint64_t* results);
  void add_access(const Call& call, const Amount& amount);
  void add_communicator(const pmpi::comm_defined_fields& defined, Ticks time);
  void add_collective(Request& request, std::string_view operation, std::uint64_t received_bytes);
  void add_message(std::uint64_t comm, Channel channel, const Amount& amount);
  void add_receipt(std::uint64_t comm, int source, int tag, std::uint64_t bytes);
  void add_request(std::uint64_t handle, const Request& request);
  void add_up(const Communicator& communicator);
};

}  // namespace hpctrace::summary
