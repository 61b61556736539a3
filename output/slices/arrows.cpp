#include "output/slices/arrows.hpp"

#include "trace/matching/traffic.hpp"

namespace hpctrace::output {
namespace {

Time last_moment(Time begin, Time end) { return std::max(begin, end - Time(1)); }

class MessageArrows final : public trace::TrafficListener {
 public:
  MessageArrows(const analysis::Selection& selection, const ArrowSink& sink) : selection_(selection), sink_(sink) {}

  void on_message(const trace::Operation& send, const trace::Operation& receive, bool /*is_ordered*/) override {
    const trace::Call& sent = send.posted;
    const trace::Call& taken = receive.completed;
    if (sent.type == nullptr || taken.type == nullptr || taken.exit == trace::never) return;
    const Arrow arrow{.from = {{send.rank, sent.thread}, sent.enter},
                      .to = {{receive.rank, taken.thread}, last_moment(taken.enter, taken.exit)},
                      .bytes = receive.received_bytes,
                      .tag = receive.tag};
    for (const Arrow::End& end : {arrow.from, arrow.to}) {
      if (!selection_.has_rank(end.thread.rank) || !selection_.has_time(end.time)) return;
    }
    sink_(arrow);
  }

 private:
  const analysis::Selection& selection_;
  const ArrowSink& sink_;
};

}  // namespace

trace::Integrity read_slices(trace::Trace& trace, const analysis::Selection& selection, SliceSink& slices,
                             const ArrowSink& messages) {
  MessageArrows arrows(selection, messages);
  trace::Traffic traffic({&arrows});
  trace::Integrity integrity = read_cut(trace, selection, slices, &traffic, OtherRanks::skipped);
  traffic.finish(integrity);
  return integrity;
}

void TaskArrows::add(const Event& event) {
  if (!event.is(omp::task_create, omp::task_edge, omp::task_enter, omp::task_exit)) return;
  Rank& rank = ranks_[event.rank];
  const Arrow::End here{{event.rank, event.thread}, event.time};
  if (const auto created = event.get_if<omp::task_create>()) {
    rank.tasks[created->task].created = here;
    return;
  }
  const auto edge = event.get_if<omp::task_edge>();
  const auto exit = event.get_if<omp::task_exit>();
  const auto found = rank.tasks.find(edge ? edge->sink : exit ? exit->task : event.as<omp::task_enter>().task);
  if (found == rank.tasks.end()) return;
  Task& task = found->second;
  if (edge) {
    if (const auto source = rank.tasks.find(edge->source); source != rank.tasks.end()) {
      ++source->second.users;
      task.predecessors.push_back(source->first);
    }
  } else if (!exit) {
    start(rank, task, here);
  } else if (exit->status != omp::TaskStatus::suspended && exit->status != omp::TaskStatus::yielded && !task.ended) {
    task.ended = {here.thread, last_moment(task.resumed, event.time)};
    rank.just_ended.push_back(found->first);
    constexpr std::size_t remembered = 1024;
    if (rank.just_ended.size() <= remembered) return;
    release(rank, rank.just_ended.front());
    rank.just_ended.pop_front();
  }
}

void TaskArrows::start(Rank& rank, Task& task, Arrow::End at) {
  task.resumed = at.time;
  if (const auto created = std::exchange(task.created, {}))
    sink_({.kind = Arrow::Kind::task, .from = *created, .to = at});
  for (const std::uint64_t id : std::exchange(task.predecessors, {})) {
    if (const auto& ended = rank.tasks.at(id).ended) sink_({.kind = Arrow::Kind::dependence, .from = *ended, .to = at});
    release(rank, id);
  }
}

void TaskArrows::release(Rank& rank, std::uint64_t id) {
  if (--rank.tasks.at(id).users == 0) rank.tasks.erase(id);
}

}  // namespace hpctrace::output
