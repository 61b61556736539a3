#include "trace/matching/traffic.hpp"

namespace hpctrace::trace {
namespace {

using Kind = Operation::Kind;
using State = Operation::State;
using mpi::Role;
using mpi::Timing;

// The return value of an exit that stands for one that is missing.
constexpr std::uint64_t unknown_result = UINT32_MAX;

void append(StoredList list, std::vector<std::uint64_t>& handles) {
  for (std::size_t i = 0; i < list.size(); ++i) handles.push_back(list[i]);
}

Kind kind_of(pmpi::Traffic what) {
  using enum pmpi::Traffic;
  if (what == send || what == partitioned_send || what == nonblocking_send) return Kind::send;
  return what == receive || what == partitioned_receive || what == nonblocking_receive ? Kind::receive
                                                                                       : Kind::collective;
}

void take_meaning(Operation& part, const mpi::Meaning& meaning) {
  part.collective = meaning.operation;
  part.pattern = meaning.pattern;
  part.has_counts = meaning.has_counts;
}

}  // namespace

void Traffic::add(const Event& event) {
  if (event.type->source != Source::mpi && event.type->source != Source::core) return;
  const CallForm& form = forms_[*event.type];
  switch (form.kind) {
    case CallForm::Kind::enter: return enter(event, form);
    case CallForm::Kind::exit: return leave(event, form);
    case CallForm::Kind::definition: return define(event);
    case CallForm::Kind::core:
      ranks_[event.rank].blind.note(event);
      if (event.is(core::lost_enter)) threads_[{event.rank, event.thread}].open = 0;
      if (event.is(core::recording_paused)) blind_at_end_.insert(event.rank);
      if (event.is(core::recording_resumed)) blind_at_end_.erase(event.rank);
      return;
    case CallForm::Kind::other: break;
  }
  switch (event.type->declared) {
    case pmpi::request_started.id: return start(event);
    case pmpi::request_completed.id: return complete(event);
    case pmpi::failed_polls.id: return add_polls(event);
    case pmpi::unrecorded.id: return add_hidden(event);
    case pmpi::epoch_members.id:
      if (Frame* frame = innermost(event)) {
        const auto run = event.as<pmpi::epoch_members>();
        frame->arguments.group.add_run(run.first, run.stride, run.count);
      }
      return;
    case pmpi::polling_enter.id:
      threads_[{event.rank, event.thread}].polls.clear();
      threads_[{event.rank, event.thread}].polls_vary = false;
      return;
    default: return;
  }
}

void Traffic::enter(const Event& event, const CallForm& form) {
  Thread& thread = threads_[{event.rank, event.thread}];
  if (thread.open == thread.frames.size()) thread.frames.emplace_back();
  Frame& frame = thread.frames[thread.open++];
  frame.form = &form;
  // Field by field: GCC builds a whole one on the stack, and the processor stalls on reading it back.
  frame.call.type = event.type;
  frame.call.thread = event.thread;
  frame.call.site = event.site;
  frame.call.enter = event.time;
  frame.call.exit = never;
  frame.call.is_poll = form.meaning.is_poll();
  frame.depth = event.depth;
  frame.own = {};
  frame.probe = nullptr;
  frame.handles.clear();
  frame.started.clear();
  frame.completed.clear();
  frame.in = form.comm ? communicators_.find(event.rank, form.comm(event)) : Membership{};
  if (form.orders_ranks) [[unlikely]]
    return enter_ordering(frame, event, form);
  const Role role = form.meaning.role;
  if (role == Role::plain || form.meaning.timing == Timing::persistent) return;

  if (form.meaning.sends()) {
    Operation send = describe(Kind::send, event.rank, frame.in, form.dest(event), form.send_tag(event));
    send.is_buffered = form.meaning.is_buffered;
    frame.own[0] = post(send, frame.call);
  }
  const auto receive = [&] {
    return describe(Kind::receive, event.rank, frame.in, form.source(event), form.receive_tag(event));
  };
  if (form.meaning.receives()) frame.own[1] = post(receive(), frame.call);
  if (role == Role::probe) frame.probe = copy_of(receive());
  if (role == Role::collective) {
    Operation part = describe(Kind::collective, event.rank, frame.in, form.root(event), 0);
    if (!form.root) part.peer = nobody;
    take_meaning(part, form.meaning);
    frame.own[0] = post(part, frame.call);
  }
  if (role == Role::complete) {
    append(form.requests(event), frame.handles);
    if (form.request) frame.handles.push_back(form.request(event));
  }
  if (role == Role::free_request) {
    Requests& requests = ranks_[event.rank].requests;
    settle_unseen(requests.take(form.request(event), event.time));
    requests.persistent.erase(form.request(event));
  }
  if (const auto* request =
          role == Role::cancel ? ranks_[event.rank].requests.find(form.request(event), event.time) : nullptr) {
    for (const OperationPtr& operation : request->operations) {
      if (operation) operation->is_cancelling = true;
    }
  }
}

void Traffic::leave(const Event& event, const CallForm& form) {
  Thread& thread = threads_[{event.rank, event.thread}];
  Frame* frame = thread.open == 0 ? nullptr : &thread.frames[thread.open - 1];
  if (frame == nullptr || frame->depth != event.depth) return;
  --thread.open;
  frame->call.exit = event.time;
  if (frame->form->orders_ranks) [[unlikely]]
    leave_ordering(*frame, event, form);
  if (frame->own[0] || frame->own[1]) conclude(*frame, event, form);
  for (const OperationPtr& operation : frame->started) operation->posted.exit = event.time;
  for (const auto& [operation, state] : frame->completed) {
    operation->completed = frame->call;
    settle(operation, state);
  }
}

void Traffic::conclude(Frame& frame, const Event& exit, const CallForm& form) {
  const std::uint64_t result = form.return_value(exit);
  const bool took_message = form.status_source && form.status_source(exit) >= 0;
  const bool has_request = result == 0 && form.request;
  for (const OperationPtr& operation : frame.own) {
    if (!operation) continue;
    operation->posted.exit = exit.time;
    const bool is_receive = operation->kind == Kind::receive;
    if (!is_receive) operation->sent_bytes = form.sent_bytes(exit);
    if (operation->kind == Kind::collective) operation->received_bytes = form.received_bytes(exit);
    // MPICH leaves the status of an MPI_Isendrecv unset.
    if (has_request && form.meaning.role == Role::send_receive) operation->trusts_status = false;
    if (has_request) continue;
    operation->completed = frame.call;
    if (result == unknown_result) {
      settle(operation, State::unseen);
    } else if (is_receive) {
      take_status(*operation, form.status_source(exit), form.status_tag(exit), form.received_bytes(exit));
      settle(operation, !took_message ? State::withdrawn : result == 0 ? State::done : State::truncated);
    } else {
      settle(operation, result == 0 || took_message ? State::done : State::withdrawn);
    }
  }
  if (has_request) add_request(exit.rank, form.request(exit), {frame.own, exit.time});
}

void Traffic::start(const Event& event) {
  Frame* frame = innermost(event);
  const auto& persistent = ranks_[event.rank].requests.persistent;
  const auto found = persistent.find(event.as<pmpi::request_started>().request);
  if (frame == nullptr || found == persistent.end()) return;
  const OperationPtr operation = post(found->second, frame->call);
  if (!operation) return;
  frame->started.push_back(operation);
  add_request(event.rank, found->first, {{operation, nullptr}, event.time});
}

void Traffic::complete(const Event& event) {
  using pmpi::Outcome;
  Frame* frame = innermost(event);
  if (frame == nullptr) return;
  const auto done = event.as<pmpi::request_completed>();
  Rank& rank = ranks_[event.rank];
  const Requests::Request request = rank.requests.take(done.request, frame->call.enter);
  if (rank.blind.may_hide_reuse(request.since)) return settle_unseen(request);
  for (const OperationPtr& operation : request.operations) {
    if (!operation) continue;
    State state = done.outcome == Outcome::done ? State::done : State::withdrawn;
    if (operation->kind == Kind::receive && operation->trusts_status && done.outcome != Outcome::cancelled) {
      take_status(*operation, done.status_source, done.status_tag, done.received_bytes);
      if (done.outcome == Outcome::failed && done.status_source >= 0) state = State::truncated;
    }
    frame->completed.emplace_back(operation, state);
  }
}

[[gnu::noinline]] void Traffic::add_polls(const Event& event) {
  Thread& thread = threads_[{event.rank, event.thread}];
  const auto polls = event.as<pmpi::failed_polls>();
  const mpi::Meaning& meaning = mpi::meaning_of(polls.function);
  if (meaning.role == Role::clock) return;
  Frame& poll = thread.polls[event.site] = {};
  poll.call.enter = event.time;
  append(polls.requests, poll.handles);
  if (meaning.is_probe()) {
    poll.probe = copy_of(
        describe(Kind::receive, event.rank, communicators_.find(event.rank, polls.comm), polls.source, polls.tag));
  }
  if (polls.varied != 0 || (!poll.probe && poll.handles.empty())) thread.polls_vary = true;
}

[[gnu::noinline]] void Traffic::add_hidden(const Event& event) {
  using enum pmpi::Traffic;
  Rank& rank = ranks_[event.rank];
  const auto calls = event.as<pmpi::unrecorded>();
  if (calls.kind >= comm_gathering) return add_hidden_gathering(event);
  const bool is_skipped = !event.label.empty();
  if (!is_skipped && calls.kind != send && calls.kind != receive) rank.blind.last_hidden_post = event.time;
  // A hidden receive that is cancelled has been counted, and takes no message.
  if (calls.kind == cancel) rank.blind.hides_cancel = rank.blind.has_lost_order = true;
  const auto persistent = rank.requests.persistent.find(calls.handle);
  if (calls.kind == cancel || (calls.kind == start && persistent == rank.requests.persistent.end())) return;

  Operation hidden = calls.kind == start
                         ? persistent->second
                         : describe(kind_of(calls.kind), event.rank, communicators_.find(event.rank, calls.handle),
                                    calls.peer, calls.tag);
  hidden.is_skipped = is_skipped;
  hidden.is_hidden = !is_skipped || hidden.kind == Kind::collective;
  hidden.repeats = std::max<std::uint64_t>(calls.count, 1);
  const Time time = is_skipped ? event.time : never;
  if (const OperationPtr operation = post(hidden, {.thread = event.thread, .enter = time, .exit = time}))
    settle(operation, is_skipped ? State::done : State::unseen);
}

[[gnu::noinline]] void Traffic::define(const Event& event) {
  const auto request = event.get_if<pmpi::request_defined>();
  if (!request) {
    communicators_.define(event);
    if (const auto made = event.get_if<pmpi::comm_defined>()) add_creation(event.rank, made->comm);
    return;
  }
  const Kind kind = kind_of(request->kind);
  Operation model =
      describe(kind, event.rank, communicators_.find(event.rank, request->comm), request->peer, request->tag);
  model.sent_bytes = request->sent_bytes;
  model.received_bytes = request->received_bytes;
  Rank& rank = ranks_[event.rank];
  if (kind == Kind::collective) {
    take_meaning(model, mpi::meaning_of(request->function));
    model.set_up = ++rank.set_ups[{model.in.communicator, kind, 0, 0}];
  } else if (request->kind == pmpi::Traffic::partitioned_send || request->kind == pmpi::Traffic::partitioned_receive) {
    model.set_up = ++rank.set_ups[{model.in.communicator, kind, model.peer, model.tag}];
    model.trusts_status = false;
  }
  rank.requests.persistent.insert_or_assign(request->request, model);
}

Traffic::Frame* Traffic::innermost(const Event& event) {
  Thread& thread = threads_[{event.rank, event.thread}];
  return thread.open == 0 ? nullptr : &thread.frames[thread.open - 1];
}

Operation Traffic::describe(Kind kind, int rank, Membership in, int peer, int tag) {
  Operation operation;
  operation.kind = kind;
  operation.rank = rank;
  operation.in = in;
  operation.peer = kind == Kind::collective ? communicators_.root(rank, in, peer) : communicators_.peer(rank, in, peer);
  operation.tag = kind == Kind::receive ? communicators_.tag(rank, tag) : tag;
  return operation;
}

OperationPtr Traffic::post(const Operation& description, const Call& call) {
  if (description.kind != Kind::collective && description.peer == nobody) return nullptr;
  auto operation = copy_of(description);
  operation->posted = call;
  Rank& rank = ranks_[operation->rank];
  operation->is_doubtful = rank.blind.has_lost_order;
  if (operation->kind == Kind::collective) {
    if (collectives_.number(*operation) && is_matched_here(*operation)) collectives_.post(operation);
    return operation;
  }
  if (operation->moves_data() && !operation->is_skipped) rank.channel_users.note_post(*operation);
  if (is_matched_here(*operation)) {
    messages_.post(operation);
  } else {
    router_->post(operation);
  }
  return operation;
}

void Traffic::settle(const OperationPtr& operation, State state) {
  operation->state = state;
  if (operation->moves_data()) [[likely]] {
    if (!operation->is_hidden && !operation->is_skipped) {
      for (TrafficListener* listener : listeners_) listener->on_operation(*operation);
    }
    if (operation->kind != Kind::collective && !operation->is_skipped)
      ranks_[operation->rank].channel_users.note_end(*operation);
  } else if (operation->sync == mpi::Sync::flush) {
    // The request of a one-sided access, which has no other end.
    if (state != State::done) return;
    for (TrafficListener* listener : listeners_)
      listener->on_remote_access(operation->rank, operation->completed, operation->peer);
    return;
  }
  if (operation->kind == Kind::collective && !collectives_.keeps_place(operation)) return;
  if (!is_matched_here(*operation)) {
    router_->settle(operation);
  } else if (operation->kind == Kind::collective) {
    collectives_.settle(operation);
  } else {
    messages_.settle(operation);
  }
}

bool Traffic::is_matched_here(const Operation& operation) const {
  return router_ == nullptr || !router_->takes(operation);
}

void Traffic::trade() {
  if (router_ != nullptr) router_->deliver(communicators_, messages_, collectives_);
}

void Traffic::settle_unseen(const Requests::Request& request) {
  for (const OperationPtr& operation : request.operations) {
    if (!operation || !operation->is_pending()) continue;
    if (operation->kind != Kind::collective && (operation->is_cancelling || ranks_[operation->rank].blind.hides_cancel))
      operation->is_doubtful = true;
    settle(operation, State::unseen);
  }
}

void Traffic::add_request(int rank_number, std::uint64_t handle, Requests::Request request) {
  Rank& rank = ranks_[rank_number];
  const Requests::Request* earlier = rank.requests.find(handle, request.since);
  if (earlier != nullptr && rank.blind.may_hide_completion(earlier->since))
    settle_unseen(rank.requests.take(handle, request.since));
  for (const OperationPtr& operation : request.operations) {
    if (!operation || !operation->moves_data()) continue;
    for (TrafficListener* listener : listeners_) listener->on_request(operation);
  }
  rank.requests.add(handle, std::move(request));
}

void Traffic::take_status(Operation& receive, int source, int tag, std::uint64_t bytes) {
  if (source < 0) return;
  if (receive.peer == wildcard) receive.peer = communicators_.peer(receive.rank, receive.in, source);
  if (receive.tag == wildcard) receive.tag = tag;
  receive.received_bytes = bytes;
}

void Traffic::finish(const Integrity& integrity) {
  for (auto& [number, rank] : ranks_) {
    if (integrity.unfinished_ranks.contains(number)) continue;
    for (const auto& [handle, requests] : rank.requests.all()) {
      for (const Requests::Request& request : requests) {
        if (rank.blind.may_hide_completion(request.since)) settle_unseen(request);
      }
    }
  }
  blind_at_end_.insert(integrity.left_out_ranks.begin(), integrity.left_out_ranks.end());
  std::set<int> partial;
  for (const auto& [number, rank] : ranks_) {
    if (rank.blind.is_partial) partial.insert(number);
  }
  if (router_ != nullptr) {
    router_->resend_pending();
    trade();
    partial = router_->workers().all_reduce(partial, [](std::set<int>& all, std::set<int>& more) { all.merge(more); });
  }
  messages_.finish([&](int number) {
    return !integrity.ranks.contains(number) || partial.contains(number) || integrity.is_running;
  });
}

bool Traffic::knows_all_of(int rank) const {
  const Rank* found = ranks_.find(rank);
  return found != nullptr && !found->blind.has_lost_order && !blind_at_end_.contains(rank);
}

Traffic::Awaited Traffic::awaited_by(ThreadId id, bool is_polling) const {
  Awaited awaited;
  const Thread* thread = threads_.find(id);
  const Rank* rank = ranks_.find(id.rank);
  if (thread == nullptr || rank == nullptr) return awaited;
  const auto collect = [&](const Frame& frame) {
    std::vector<OperationPtr> found{frame.own[0], frame.own[1], frame.probe};
    for (const std::uint64_t handle : frame.handles) {
      const Requests::Request* request = rank->requests.find(handle, frame.call.enter);
      if (request != nullptr) found.insert(found.end(), request->operations.begin(), request->operations.end());
    }
    std::ranges::copy_if(found, std::back_inserter(awaited.operations),
                         [](const OperationPtr& one) { return one != nullptr && one->moves_data(); });
    if (frame.handles.size() >= max_variable_bytes / 8) awaited.is_all_known = false;
  };
  if (is_polling) {
    awaited.is_all_known = !thread->polls_vary;
    for (const auto& [site, poll] : thread->polls) collect(poll);
  } else if (thread->open > 0) {
    collect(thread->frames[thread->open - 1]);
    awaited.communicator = thread->frames[thread->open - 1].in.communicator;
  }
  return awaited;
}

}  // namespace hpctrace::trace
