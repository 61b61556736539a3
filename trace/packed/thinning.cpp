#include "trace/packed/thinning.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/events/mpi.hpp"
#include "trace/matching/call_form.hpp"
#include "trace/packed/decoder.hpp"

namespace hpctrace::packed {
namespace {

using mpi::Role;
using mpi::Timing;
using pmpi::Traffic;
using trace::CallForm;
using trace::Event;

// In place of an event's number: one before the stretch, or none.
constexpr std::uint32_t outside = UINT32_MAX;

// Which events are kept. One that is needs the slice that it lies in, and all that are tied to it.
class Fates {
 public:
  std::uint32_t add(std::uint32_t parent) {
    const auto event = static_cast<std::uint32_t>(events_.size());
    events_.push_back({parent, event, false});
    return event;
  }
  // `latest` is not yet tied to any. What is tied to something outside is kept.
  void tie(std::uint32_t latest, std::uint32_t other) {
    if (other == outside) return keep(latest);
    std::swap(events_[latest].next_tied, events_[other].next_tied);
  }
  void keep(std::uint32_t event) { wanted_.push_back(event); }

  void settle() {
    while (!wanted_.empty()) {
      std::uint32_t event = wanted_.back();
      wanted_.pop_back();
      for (; event != outside && !events_[event].is_kept; event = events_[event].next_tied) {
        events_[event].is_kept = true;
        wanted_.push_back(events_[event].parent);
      }
    }
  }
  [[nodiscard]] bool is_kept(std::uint32_t event) const { return event == outside || events_[event].is_kept; }

 private:
  struct Fate {
    std::uint32_t parent;
    std::uint32_t next_tied;  // A ring.
    bool is_kept;
  };

  std::vector<Fate> events_;
  std::vector<std::uint32_t> wanted_;
};

struct Channel {
  Traffic kind{};
  std::uint64_t handle = 0;
  std::int32_t peer = 0;
  std::int32_t tag = 0;

  auto operator<=>(const Channel&) const = default;
  [[nodiscard]] bool has_wildcard() const { return kind == Traffic::receive && (peer < 0 || tag < 0); }
};

// Operations that an event has posted.
struct Posted {
  std::uint32_t event;
  std::uint64_t count;
  Channel channel;
};

struct Form : CallForm {
  explicit Form(const trace::Type& type)
      : CallForm(type),
        defines((type.is_core() && !type.is(core::buffer_wait)) || kind == Kind::definition ||
                type.is(omp::thread_begin, omp::thread_end, user::region_name, user::thread_name, user::metadata,
                        sampling::affinity) ||
                meaning.begins_world || meaning.ends_world || meaning.aborts || meaning.role == Role::cancel ||
                (meaning.sync >= mpi::Sync::expose && meaning.sync <= mpi::Sync::end_exposure)),
        may_wait((type.is_mpi() && !meaning.begins_world && !meaning.ends_world) || type.is(omp::barrier_exit)),
        makes_request(request && meaning.timing != Timing::persistent && meaning.role != Role::start &&
                      meaning.role != Role::complete && meaning.role != Role::cancel &&
                      meaning.role != Role::free_request),
        depends_on_order(type.is_core() || (type.is_mpi() && kind != Kind::exit && !type.is(pmpi::request_completed))) {
  }

  bool defines;
  bool may_wait;
  bool makes_request;
  bool depends_on_order;
};

// The first pass: which events to keep, and what the others have posted.
class Survey {
 public:
  Survey(Past& past, trace::Time begin) : past_(past), begin_(begin) {}

  void add(const Event& event);
  void finish();

  trace::PerType<Form> forms;
  Fates fates;
  std::vector<Posted> posted;  // In the order of their events.
  LongestWait longest;

 private:
  using Stack = std::vector<Past::Slice>;
  struct Request {
    std::uint32_t event;
    trace::Time since;
  };
  struct Barrier {
    std::uint64_t team;
    std::uint32_t thread;
    std::uint32_t enter;
    std::uint32_t member;
  };

  void end_slices(Stack& stack, std::uint32_t from_depth);
  void enter(const Event& event, const Form& form, Stack& stack);
  void leave(const Event& event, const Form& form, Stack& stack);
  void note(const Event& event, const Stack& stack);
  void post(const Event& event, const Form& form);
  void conclude(const Event& exit, const Form& form, std::uint32_t enter);
  void take_status(std::uint32_t poster, std::int32_t source, std::int32_t tag);
  std::uint32_t take_request(std::uint64_t handle, trace::Time time);
  std::span<Posted> posted_by(std::uint32_t event);
  void level_barriers();

  Past& past_;
  trace::Time begin_;
  std::uint32_t thread_ = 0;
  Stack* stack_ = nullptr;  // That thread's.
  std::uint32_t current_ = 0;
  std::unordered_map<std::uint64_t, std::vector<Request>> requests_;
  std::unordered_map<std::uint64_t, std::uint32_t> tasks_;
  std::unordered_map<std::uint64_t, std::uint32_t> locks_;
  std::vector<Barrier> barriers_;
  std::uint32_t last_usage_ = outside;
};

void Survey::add(const Event& event) {
  if (stack_ == nullptr || thread_ != event.thread) stack_ = &past_.open[thread_ = event.thread];
  Stack& stack = *stack_;
  const Form& form = forms[*event.type];
  if (event.type->shape != Shape::instant) end_slices(stack, event.depth + (event.type->shape == Shape::exit ? 1 : 0));
  current_ = fates.add(stack.empty() ? outside : stack.back().enter);
  if (form.defines) fates.keep(current_);
  switch (event.type->shape) {
    case Shape::enter: return enter(event, form, stack);
    case Shape::exit: return leave(event, form, stack);
    case Shape::instant: return note(event, stack);
  }
}

// They have no exit.
void Survey::end_slices(Stack& stack, std::uint32_t from_depth) {
  for (; !stack.empty() && stack.back().depth >= from_depth; stack.pop_back()) fates.keep(stack.back().enter);
}

void Survey::enter(const Event& event, const Form& form, Stack& stack) {
  Past::Slice slice{event.depth, event.time, 0, current_, outside};
  if (event.is(omp::implicit_task_enter, omp::team_enter)) {
    slice.team = event.values.scalars[0];
    slice.member = current_;
  } else if (!stack.empty()) {
    slice.team = stack.back().team;
    slice.member = stack.back().member;
  }
  stack.push_back(slice);
  if (form.kind == CallForm::Kind::enter) return post(event, form);
  if (const auto task = event.get_if<omp::task_enter>()) {
    const auto made = tasks_.find(task->task);
    fates.tie(current_, made != tasks_.end() ? made->second : outside);
  }
}

void Survey::leave(const Event& event, const Form& form, Stack& stack) {
  if (stack.empty() || stack.back().depth != event.depth) return fates.keep(current_);
  const Past::Slice slice = stack.back();
  stack.pop_back();
  fates.tie(current_, slice.enter);
  if (form.may_wait) {
    longest.length = std::max(longest.length, event.time - slice.begin);
    longest.earliest_begin = std::min(longest.earliest_begin, slice.begin);
  }
  if (form.kind == CallForm::Kind::exit) return conclude(event, form, slice.enter);
  if (event.is(omp::barrier_exit) && slice.enter != outside)
    barriers_.push_back({slice.team, event.thread, slice.enter, slice.member});
  const auto task = event.get_if<omp::task_exit>();
  if (task && task->status != omp::TaskStatus::suspended && task->status != omp::TaskStatus::yielded)
    tasks_.erase(task->task);
}

// As Traffic does.
void Survey::post(const Event& event, const Form& form) {
  const mpi::Meaning& meaning = form.meaning;
  const auto add = [&](Channel channel) { posted.push_back({current_, 1, channel}); };
  if (meaning.role == Role::free_request) {
    const std::uint32_t poster = take_request(form.request(event), event.time);
    fates.tie(current_, poster);
    take_status(poster, -1, -1);
  } else if (form.orders_ranks) {
    if (!meaning.is_gathering() || meaning.gathers_new) return;
    add(form.comm     ? Channel{Traffic::comm_gathering, form.comm(event)}
        : form.window ? Channel{Traffic::window_gathering, form.window(event)}
                      : Channel{Traffic::file_gathering, form.file(event)});
  } else if (meaning.timing != Timing::persistent) {
    if (meaning.sends() && form.dest(event) != past_.proc_null)
      add({Traffic::send, form.comm(event), form.dest(event), form.send_tag(event)});
    if (meaning.receives() && form.source(event) != past_.proc_null)
      add({Traffic::receive, form.comm(event), form.source(event), form.receive_tag(event)});
    if (meaning.role == Role::collective) add({Traffic::collective, form.comm(event)});
  }
}

void Survey::conclude(const Event& exit, const Form& form, std::uint32_t enter) {
  if (form.return_value(exit) != 0) {
    if (!posted_by(enter).empty()) fates.keep(enter);
  } else if (form.makes_request) {
    requests_[form.request(exit)].push_back({enter, exit.time});
    // MPICH leaves the status of an MPI_Isendrecv unset.
    if (form.meaning.role == Role::send_receive) take_status(enter, -1, -1);
  } else if (form.meaning.receives()) {
    if (form.status_source(exit) < 0 && !posted_by(enter).empty()) fates.keep(enter);
    take_status(enter, form.status_source(exit), form.status_tag(exit));
  }
}

void Survey::note(const Event& event, const Stack& stack) {
  switch (event.type->declared) {
    case pmpi::request_completed.id: {
      const auto done = event.as<pmpi::request_completed>();
      const std::uint32_t poster = take_request(done.request, stack.empty() ? event.time : stack.back().begin);
      fates.tie(current_, poster);
      if (done.outcome != pmpi::Outcome::done) fates.keep(current_);
      return take_status(poster, done.status_source, done.status_tag);
    }
    case pmpi::request_started.id: {
      const std::uint64_t handle = event.as<pmpi::request_started>().request;
      requests_[handle].push_back({current_, event.time});
      posted.push_back({current_, 1, {Traffic::start, handle}});
      if (past_.persistent_wildcards.contains(handle)) fates.keep(current_);
      return;
    }
    case pmpi::request_defined.id: {
      const auto made = event.as<pmpi::request_defined>();
      past_.persistent_wildcards.erase(made.request);
      if (made.kind == Traffic::receive && made.peer != past_.proc_null && (made.peer < 0 || made.tag < 0))
        past_.persistent_wildcards.insert(made.request);
      return;
    }
    case pmpi::unrecorded.id: {
      if (event.label.empty()) return fates.keep(current_);
      const auto calls = event.as<pmpi::unrecorded>();
      return posted.push_back({current_, calls.count, {calls.kind, calls.handle, calls.peer, calls.tag}});
    }
    case pmpi::constants.id: past_.proc_null = event.as<pmpi::constants>().proc_null; return;
    case pmpi::failed_polls.id:
    case pmpi::epoch_members.id: return fates.tie(current_, stack.empty() ? outside : stack.back().enter);
    case omp::task_create.id: tasks_[event.as<omp::task_create>().task] = current_; return;
    case omp::lock_acquired.id: locks_[event.as<omp::lock_acquired>().lock] = current_; return;
    case omp::lock_released.id: {
      const auto taken = locks_.extract(event.as<omp::lock_released>().lock);
      return fates.tie(current_, taken ? taken.mapped() : outside);
    }
    // It is recorded at its end, and a window before the stretch has a part of it.
    case sampling::blocked.id:
      if (event.as<sampling::blocked>().duration > event.time - begin_) fates.keep(current_);
      return;
    case sampling::usage.id: last_usage_ = current_; return;
    default: return;
  }
}

// A receive whose channel stays unknown cannot be counted.
void Survey::take_status(std::uint32_t poster, std::int32_t source, std::int32_t tag) {
  for (Posted& operation : posted_by(poster)) {
    if (!operation.channel.has_wildcard()) continue;
    operation.channel.peer = source;
    operation.channel.tag = tag;
    if (operation.channel.has_wildcard()) fates.keep(poster);
  }
}

// The last request with that handle that was made before `time`.
std::uint32_t Survey::take_request(std::uint64_t handle, trace::Time time) {
  std::vector<Request>& live = requests_[handle];
  const auto made = std::find_if(live.rbegin(), live.rend(), [time](const Request& one) { return one.since <= time; });
  if (made == live.rend()) return outside;
  const std::uint32_t event = made->event;
  live.erase(std::next(made).base());
  return event;
}

std::span<Posted> Survey::posted_by(std::uint32_t event) {
  // Most are asked for soon after they were posted.
  constexpr std::size_t recent = 16;
  std::span<Posted> among(posted);
  if (among.size() > recent && among[among.size() - recent].event < event) among = among.last(recent);
  const auto found = std::ranges::equal_range(among, event, {}, &Posted::event);
  return {found.begin(), found.end()};
}

void Survey::finish() {
  for (auto& [thread, stack] : past_.open) {
    for (Past::Slice& slice : stack) {
      fates.keep(std::exchange(slice.enter, outside));
      slice.member = outside;
    }
  }
  std::erase_if(past_.open, [](const auto& entry) { return entry.second.empty(); });
  for (const auto& [handle, live] : requests_) {
    for (const Request& request : live) fates.keep(request.event);
  }
  for (const auto& [task, event] : tasks_) fates.keep(event);
  for (const auto& [lock, event] : locks_) fates.keep(event);
  fates.keep(last_usage_);
  fates.settle();
  level_barriers();
  fates.settle();
}

// A team's barriers pair by their order too. So in a team that goes on, each thread loses equally many.
void Survey::level_barriers() {
  // No thread is more than a barrier ahead. So if one has been through this many, all have been through one.
  constexpr std::size_t shows_all_threads = 4;
  struct Member {
    std::size_t passed = 0;
    std::vector<std::uint32_t> spare;
  };
  std::map<std::uint64_t, std::map<std::uint32_t, Member>> teams;
  for (const Barrier& barrier : barriers_) {
    if (barrier.team != 0 && fates.is_kept(barrier.member)) teams[barrier.team];
  }
  for (const Barrier& barrier : barriers_) {
    const auto team = teams.find(barrier.team);
    if (team == teams.end()) continue;
    Member& member = team->second[barrier.thread];
    ++member.passed;
    if (!fates.is_kept(barrier.enter)) member.spare.push_back(barrier.enter);
  }
  for (const auto& [team, members] : teams) {
    std::size_t lost = SIZE_MAX;
    std::size_t most_passed = 0;
    for (const auto& [thread, member] : members) {
      lost = std::min(lost, member.spare.size());
      most_passed = std::max(most_passed, member.passed);
    }
    for (const auto& [thread, member] : members) {
      for (const std::uint32_t enter : std::span(member.spare).subspan(most_passed < shows_all_threads ? 0 : lost))
        fates.keep(enter);
    }
  }
}

// The second pass.
class DigestWriter {
 public:
  DigestWriter(Survey& survey, Encoder& digest) : survey_(survey), digest_(digest), posted_(survey.posted) {}

  void add(const Event& event) {
    const bool is_kept = survey_.fates.is_kept(current_);
    time_ = event.time;
    for (; !posted_.empty() && posted_.front().event == current_; posted_ = posted_.subspan(1)) {
      if (is_kept) continue;
      counts_[posted_.front().channel] += posted_.front().count;
      thread_ = event.thread;
    }
    ++current_;
    if (!is_kept) return;
    if (survey_.forms[*event.type].depends_on_order) write_counts();
    write(event);
  }

  void write_counts() {
    for (const auto& [channel, count] : std::exchange(counts_, {})) {
      const Scalars scalars{count, bits_of(channel.kind), channel.handle, bits_of(channel.peer), bits_of(channel.tag)};
      write({.type = &skipped_calls_type(),
             .time = time_,
             .thread = thread_,
             .label = "skipped",
             .context = {},
             .values = {scalars.data(), nullptr}});
    }
  }

 private:
  void write(const Event& event) {
    if (!digest_.is_full()) digest_.add(event);
  }

  Survey& survey_;
  Encoder& digest_;
  std::span<const Posted> posted_;
  std::map<Channel, std::uint64_t> counts_;
  std::uint32_t current_ = 0;
  std::uint32_t thread_ = 0;
  trace::Time time_{};
};

void replay(std::span<const Encoded> stretch, const TypeTable& types, auto& pass) {
  Decoder decoder({types}, 0);
  for (const Encoded& part : stretch) {
    decoder.open(part.bytes, part.first_time);
    while (decoder.next()) pass.add(decoder.event());
  }
}

}  // namespace

LongestWait thin(std::span<const Encoded> stretch, const TypeTable& types, Past& past, Encoder& digest) {
  Survey survey(past, stretch.empty() ? trace::Time{} : stretch.front().first_time);
  replay(stretch, types, survey);
  survey.finish();
  DigestWriter writer(survey, digest);
  replay(stretch, types, writer);
  writer.write_counts();
  return survey.longest;
}

}  // namespace hpctrace::packed
