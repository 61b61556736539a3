#include "trace/summary/last_events.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "core/ring/ring.hpp"
#include "trace/summary/packet_writer.hpp"
#include "trace/summary/raw_process.hpp"

namespace hpctrace::summary {
namespace {

// Of each thread, as far as the collector has not folded them. The first gives way to the second.
constexpr std::size_t fewest_events = 64;
constexpr std::size_t most_events = 512;

std::vector<Ticks> times_left(Fold& fold, std::uint32_t stream, std::span<Packet* const> packets) {
  std::vector<Ticks> times;
  for (StreamReader reader(fold.forms, packets, fold.totals.streams[stream]); reader.time() != never; reader.advance())
    times.push_back(reader.time());
  return times;
}

Ticks start_of_last_events(Fold& fold, const Streams& streams) {
  Ticks wanted = never;
  Ticks earliest{};
  for (const auto& [stream, packets] : streams) {
    const std::vector<Ticks> times = stream < sample_stream ? times_left(fold, stream, packets) : std::vector<Ticks>();
    if (!times.empty()) wanted = std::min(wanted, times[times.size() - std::min(times.size(), fewest_events)]);
    if (times.size() > most_events) earliest = std::max(earliest, times[times.size() - most_events]);
  }
  return wanted == never ? earliest : std::max(wanted, earliest);
}

class Transcript {
 public:
  Transcript(RawProcess& process, std::string& out)
      : process_(process), forms_(process.fold.forms), totals_(process.fold.totals), out_(out) {}

  void write() {
    Fold& fold = process_.fold;
    const Ticks cut = start_of_last_events(fold, fold.prepare(process_.packets));
    std::vector<Packet> earlier = process_.packets;
    hold_back_last_polls(earlier);
    fold.add(earlier, cut);
    restate_definitions();
    restate_traffic();
    for (const auto& [number, thread] : totals_.threads) {
      if (thread.is_seen && !thread.has_stopped) restate_thread(number, thread);
    }
    std::uint32_t status = totals_.status;
    for (const auto& [stream, packets] : fold.prepare(process_.packets)) copy_rest(stream, packets, status);
    for (auto& [stream, writer] : writers_)
      writer.close(has_ended_ || totals_.has_ended(definitions_thread), stream == definitions_thread ? status : 0);
  }

 private:
  PacketWriter& writer(std::uint32_t stream) {
    PacketHeader model{};
    model.stream = {process_.id, process_.launched_rank, stream};
    model.sealed_at = process_.last_seen();
    // Readers then know that the order of messages cannot be told, as in a flight recorder.
    if (stream == 0 && totals_.traffic.has_lost_order) {
      model.flags = PacketHeader::flight_recorder;
      model.first_event = std::max<std::uint64_t>(totals_.events, 1);
    }
    return writers_.try_emplace(stream, out_, model).first->second;
  }

  void restate_definitions() {
    PacketWriter& definitions = writer(definitions_thread);
    // All of the schema first, since the log has some of it ahead of its time.
    for (const bool is_schema : {true, false}) {
      totals_.definitions.for_each([&](EventId id, Ticks /*time*/, Values values) {
        if ((id == core::schema.id) == is_schema && id != core::process_end.id)
          definitions.add(forms_(id), start_, values);
      });
    }
    for (const auto& [stream, thread] : totals_.numbered)
      definitions.add(forms_.find(sampling::numbered), start_, {stream, thread});
    totals_.traffic.communicators.for_each([&](std::uint64_t handle, const Traffic::Communicator& communicator) {
      restate_communicator(handle, communicator, start_);
    });
    totals_.traffic.persistent.for_each([&](std::uint64_t handle, const Traffic::Persistent& request) {
      const Traffic::Request& model = request.model;
      definitions.add(forms_.find(pmpi::request_defined), start_,
                      {handle, bits_of(request.kind), model.comm, bits_of(model.dest), bits_of(model.send_tag),
                       model.sent_bytes, request.received_bytes},
                      request.function);
    });
    if (totals_.ended != Ticks{}) definitions.add(forms_.find(core::process_end), totals_.ended);
  }

  // Those made before it may be gone, so its key stands for its whole descent.
  void restate_communicator(std::uint64_t handle, const Traffic::Communicator& communicator, Ticks time) {
    PacketWriter& definitions = writer(definitions_thread);
    for (const Group* group : {&communicator.local, &communicator.remote}) {
      for (const auto& [first, stride, count] : group->runs) {
        definitions.add(forms_.find(pmpi::comm_members), time,
                        {group == &communicator.remote, bits_of(first), bits_of(stride), bits_of(count)});
      }
    }
    definitions.add(forms_.find(pmpi::comm_defined), time, {handle},
                    communicator.is_world ? "MPI_COMM_WORLD" : fmt::format("{:x}", communicator.identity));
    if (!communicator.name.empty()) definitions.add(forms_.find(pmpi::comm_named), time, {handle}, communicator.name);
  }

  // As calls that a filter has hidden, and then those that made the live requests.
  void restate_traffic() {
    if (const Row& init = totals_.rows[totals_.init_row]; totals_.initialized != Ticks{})
      restate_call(writer(0), init.type, init.site, start_ + 1, start_ + 1);
    // By communicator and place among its collectives, which is 0 for a message.
    std::multimap<std::pair<std::uint64_t, std::uint64_t>, std::pair<std::uint64_t, Traffic::Request>> live;
    totals_.traffic.requests.for_each([&](std::uint64_t handle, const Traffic::Request& request) {
      live.insert({{request.comm, request.collective}, {handle, request}});
    });
    totals_.traffic.communicators.for_each([&](std::uint64_t comm, const Traffic::Communicator& communicator) {
      std::uint64_t collectives = 0;
      for (auto at = live.lower_bound({comm, 1}); at != live.end() && at->first.first == comm; ++at) {
        restate_hidden(pmpi::Traffic::collective, comm, {},
                       at->first.second - 1 - std::exchange(collectives, at->first.second));
        restate_request(at->second.first, at->second.second);
      }
      restate_hidden(pmpi::Traffic::collective, comm, {}, communicator.collectives - collectives);
    });
    totals_.traffic.communicators.for_each([&](std::uint64_t comm, const Traffic::Communicator& communicator) {
      std::vector<std::pair<std::uint64_t, Traffic::Request>> messages;
      std::map<std::uint64_t, std::uint64_t> live_sends;
      for (auto [at, end] = live.equal_range({comm, 0}); at != end; ++at) {
        const Traffic::Request& request = messages.emplace_back(at->second).second;
        if (request.sends) ++live_sends[Traffic::Channel{true, request.dest, request.send_tag}.key()];
      }
      communicator.channels.for_each([&](std::uint64_t key, const Amount& amount) {
        const auto channel = Traffic::Channel::of(key);
        restate_hidden(channel.is_send ? pmpi::Traffic::send : pmpi::Traffic::receive, comm, channel,
                       amount.count - live_sends[key]);
      });
      std::ranges::stable_sort(messages, {}, [](const auto& message) { return message.second.since; });
      for (const auto& [handle, request] : messages) restate_request(handle, request);
    });
  }

  void restate_hidden(pmpi::Traffic kind, std::uint64_t comm, Traffic::Channel channel, std::uint64_t count) {
    if (static_cast<std::int64_t>(count) <= 0) return;
    writer(0).add(forms_.find(pmpi::unrecorded), start_ + 1,
                  {count, bits_of(kind), comm, bits_of(channel.peer), bits_of(channel.tag)});
  }

  void restate_request(std::uint64_t handle, const Traffic::Request& request) {
    const Form* enter = forms_(request.call);
    const Form* exit = forms_(static_cast<EventId>(request.call + 1));
    if (enter == nullptr || exit == nullptr) return;
    Scalars arguments{};
    enter->site.set(arguments, request.site);
    enter->comm.set(arguments, request.comm);
    if (request.sends) enter->dest.set(arguments, request.dest);
    if (request.sends) enter->send_tag.set(arguments, request.send_tag);
    (enter->root ? enter->root : enter->source).set(arguments, request.source);
    if (request.receives) enter->receive_tag.set(arguments, request.receive_tag);
    writer(0).add(enter, start_ + 1, arguments);
    if (enter->meaning.role == mpi::Role::start)
      writer(0).add(forms_.find(pmpi::request_started), start_ + 1, {handle});
    Scalars results{};
    exit->request.set(results, handle);
    exit->sent_bytes.set(results, request.sent_bytes);
    writer(0).add(exit, start_ + 1, results);
  }

  // Without its arguments, it takes no part in the order of messages.
  void restate_call(PacketWriter& stream, EventId type, std::uint64_t site, Ticks begin, Ticks end,
                    std::uint32_t variant = 0) {
    const Form* enter = forms_(type);
    if (enter == nullptr) return;
    Scalars arguments{variant};
    enter->site.set(arguments, site);
    stream.add(enter, begin, arguments);
    stream.add(forms_(static_cast<EventId>(type + 1)), end, {variant});
  }

  void restate_thread(std::uint32_t number, const Thread& thread) {
    PacketWriter& stream = writer(number);
    const Ticks born = std::max(thread.born, start_ + 1);
    if (thread.is_worker) stream.add(forms_.find(omp::thread_begin), born, {bits_of(omp::ThreadKind::worker)});
    for (const Scalars& lock : thread.locks) stream.add(forms_.find(omp::lock_acquired), born, lock);
    if (const Slice& left = thread.slices[1]; thread.depth == 0 && left.row != no_row && !thread.is_worker) {
      const Row& row = totals_.rows[left.row];
      restate_call(stream, left.type, row.site, left.since, thread.last, row.variant);
    }
    for (const Slice& slice : std::span(thread.slices).subspan(1, thread.depth)) {
      const Form* form = forms_(slice.type);
      if (form != nullptr && form->is(omp::task_enter)) {
        const Row& made = totals_.rows[totals_.rows[slice.row].parent];
        stream.add(forms_.find(omp::task_create), slice.since, {slice.arguments[0], 0, made.site});
      }
      const bool has_requests = form != nullptr && form->meaning.role == mpi::Role::complete;
      stream.add(form, slice.since, slice.arguments, has_requests ? thread.requests : "");
    }
    if (totals_.is_paused) stream.add(forms_.find(core::recording_paused), thread.last);
  }

  void copy_rest(std::uint32_t stream, std::span<Packet* const> packets, std::uint32_t& status) {
    std::size_t left = times_left(process_.fold, stream, packets).size();
    StreamReader reader(forms_, packets, totals_.streams[stream]);
    for (; reader.time() != never; reader.advance(), --left) {
      const Form& form = reader.form();
      if (form.is(core::schema) || (is_sample_stream(stream) && left > fewest_events)) continue;
      if (form.is(core::lost_enter)) {
        if (stream < sample_stream) writer(stream).skip(reader.values().scalars[0]);
      } else if (form.is(pmpi::comm_members, pmpi::comm_defined)) {
        totals_.traffic.define(form, reader.time(), reader.values());
        const std::uint64_t handle = reader.scalars()[0];
        if (form.is(pmpi::comm_defined))
          restate_communicator(handle, totals_.traffic.communicators[handle], reader.time());
      } else {
        writer(stream).add(&form, reader.time(), reader.values());
      }
    }
    if (stream != definitions_thread || !reader.end) return;
    has_ended_ = true;
    status = reader.end->process_status;
  }

  RawProcess& process_;
  Forms& forms_;
  Totals& totals_;
  std::string& out_;
  const Ticks& start_ = totals_.course.origin;  // Of its first record.
  std::map<std::uint32_t, PacketWriter> writers_;
  bool has_ended_ = false;
};

}  // namespace

void write_last_events(const TraceFolder& folder, const TraceFolder& target) {
  for (const NodeFolder& node : folder.nodes()) {
    const NodeFolder copy = target.node(node.path().filename());
    fs::create_directories(copy.path());
    if (const auto notes = read_file(node.notes())) write_file(copy.notes(), *notes);
    if (node.is_sealed() || node.shm()) write_file(copy.seal(), "");
  }
  std::set<std::string> damage;
  for_each_process(folder, damage, [&](RawProcess& process) {
    std::string packets;
    Transcript(process, packets).write();
    const fs::path file = target.node(process.node.path().filename()).checkpoint();
    if (!write_all(open_file(file, O_WRONLY | O_CREAT | O_APPEND), packets)) fail_on("write", file);
  });
}

}  // namespace hpctrace::summary
