// The part of Traffic that follows the calls which move no message and only order ranks.
#include "trace/matching/traffic.hpp"

namespace hpctrace::trace {
namespace {

using State = Operation::State;

Operation gathering(int rank, const Resource& resource, const mpi::Meaning& meaning) {
  Operation part;
  part.kind = Operation::Kind::collective;
  part.rank = rank;
  part.in = resource.in;
  part.set_up = resource.series;
  part.sync = meaning.sync;
  part.collective = meaning.operation;
  return part;
}

}  // namespace

void Traffic::enter_ordering(Frame& frame, const Event& event, const CallForm& form) {
  const mpi::Meaning& meaning = form.meaning;
  // A call that makes a window or opens a file is made on a communicator.
  const Resource resource = form.comm     ? Resource{frame.in}
                            : form.window ? communicators_.window(event.rank, form.window(event))
                            : form.file   ? communicators_.file(event.rank, form.file(event))
                                          : Resource{};
  frame.in = resource.in;
  frame.file = form.file(event);
  frame.arguments = {};
  if (form.window && !form.comm) {
    const auto& target = form.target_rank ? form.target_rank : form.lock_rank;
    frame.arguments.window = resource;
    frame.arguments.target = target ? communicators_.peer(event.rank, frame.in, target(event)) : wildcard;
    frame.arguments.is_exclusive = mpi::is_exclusive_lock(form.lock_type(event));
  }
  if (meaning.is_gathering()) {
    if (!meaning.gathers_new) frame.own[0] = post(gathering(event.rank, resource, meaning), frame.call);
  } else if (meaning.is_split) {
    if (const OperationPtr begun = ranks_[event.rank].requests.take(frame.file, event.time).operations[0])
      frame.completed.emplace_back(begun, State::done);
  }
}

void Traffic::leave_ordering(Frame& frame, const Event& exit, const CallForm& form) {
  const mpi::Meaning& meaning = frame.form->meaning;
  if (form.return_value(exit) != 0 || (form.flag && form.flag(exit) == 0)) return;
  if (meaning.gathers_new) {
    Operation part = gathering(exit.rank, {{}, Resource::creation_series}, meaning);
    part.posted = part.completed = frame.call;
    ranks_[exit.rank].creations.insert_or_assign(form.new_comm(exit), part);
  } else if (meaning.is_split && frame.own[0]) {
    // The file stands for the request, as it can have only one such access at a time.
    frame.own[0]->posted.exit = exit.time;
    add_request(exit.rank, frame.file, {std::exchange(frame.own, {}), exit.time});
  } else if (frame.arguments.window.in.communicator != nullptr) {
    one_sided_.add(exit.rank, meaning, frame.call, frame.arguments);
    if (!form.request || frame.arguments.target < 0 || frame.arguments.target == exit.rank) return;
    frame.own[0] = copy_of({});
    frame.own[0]->rank = exit.rank;
    frame.own[0]->peer = frame.arguments.target;
    frame.own[0]->sync = mpi::Sync::flush;
  }
}

void Traffic::add_hidden_gathering(const Event& event) {
  using enum pmpi::Traffic;
  const auto calls = event.as<pmpi::unrecorded>();
  const Resource resource = calls.kind == comm_gathering     ? Resource{communicators_.find(event.rank, calls.handle)}
                            : calls.kind == window_gathering ? communicators_.window(event.rank, calls.handle)
                                                             : communicators_.file(event.rank, calls.handle);
  Operation hidden = gathering(event.rank, resource, {});
  hidden.is_hidden = true;
  hidden.repeats = std::max<std::uint64_t>(calls.count, 1);
  collectives_.number(hidden);
}

void Traffic::add_creation(int rank, std::uint64_t handle) {
  auto creation = ranks_[rank].creations.extract(handle);
  if (!creation) return;
  creation.mapped().in = communicators_.find(rank, handle);
  add_finished(creation.mapped());
}

void Traffic::add_finished(const Operation& description) {
  if (const OperationPtr operation = post(description, description.posted)) settle(operation, State::done);
}

}  // namespace hpctrace::trace
