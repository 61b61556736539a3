#include "analysis/steps/call_log.hpp"

#include <algorithm>
#include <ranges>

#include "core/events/mpi_meanings.hpp"
#include "trace/model/construct_name.hpp"

namespace hpctrace::analysis::steps {
namespace {

constexpr std::size_t most_callees = std::size_t{1} << 16;

}  // namespace

std::size_t ThreadLog::samples_until(Time time) const {
  const auto places = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(samples.size()));
  return std::ranges::partition_point(places, [&](std::size_t at) { return samples[at].time <= time; }) -
         places.begin();
}

// Tasks and locks are left out, as their order on a thread is down to chance.
CallLog::Form::Form(const trace::Type& type) {
  if (type.is(omp::thread_begin)) kind = Kind::thread_begin;
  if (type.is(core::lost_enter)) kind = Kind::gap;
  if (type.shape == Shape::instant || type.is_core() || type.is_slice(pmpi::polling_enter, gpu::operation_enter))
    return;
  if (type.is_mpi()) {
    kind = mpi::meaning_of(type.stem).is_local_query ? Kind::query : Kind::mpi;
  } else if (!type.is_openmp()) {
    kind = type.is_user_region() ? Kind::region : Kind::wrapped;
  } else if (type.is_slice(omp::work_enter, omp::barrier_enter, omp::masked_enter)) {
    kind = Kind::shared;
  } else if (type.is_slice(omp::parallel_enter, omp::teams_enter, omp::target_enter, omp::taskwait_enter,
                           omp::taskgroup_enter)) {
    kind = Kind::construct;
  }
  if (kind != Kind::ignored && type.shape == Shape::exit) kind = Kind::exit;
}

CallLog::CallLog(Pass& pass) : pool(pass.tuning.timeline_bytes / 4), pass_(pass) {
  pass.need<Samples>().listen([this](const Sample& sample) {
    if (!sample.is_programs && sample.run_queue == Time{}) return;
    writer_of(sample.thread)
        .log->samples.push_back(
            {sample.time, sample.cpu, sample.blocked, sample.run_queue, sample.path, sample.origin.is_io != 0});
  });
}

CallLog::Writer& CallLog::writer_of(ThreadId thread) {
  Writer& writer = writers_[thread];
  if (writer.log == nullptr) [[unlikely]]
    writer.log = &threads.try_emplace(thread, pool).first->second;
  return writer;
}

[[gnu::flatten]] void CallLog::add(const Event& event) {
  const Kind kind = forms_[*event.type].kind;
  Writer& writer = writer_of({event.rank, event.thread});
  switch (kind) {
    case Kind::exit: return leave(writer, event.depth, event.time);
    case Kind::gap: return leave(writer, 0, event.time);
    case Kind::thread_begin:
      writer.log->is_worker = event.as<omp::thread_begin>().kind == omp::ThreadKind::worker;
      return;
    // A worker's constructs are those of its first thread, and a join barrier is only the end of a region.
    case Kind::shared:
      if (writer.log->is_worker) return;
      if (event.is(omp::barrier_enter) && event.variant() == static_cast<int>(omp::BarrierKind::join_barrier)) return;
      break;
    // One timer's site stands for many places in a step.
    case Kind::query:
      if (event.path == no_path) return;
      break;
    default: break;
  }
  if (writer.open.empty() || !writer.open.back().is_mpi) enter(writer, event, kind);
}

void CallLog::enter(Writer& writer, const Event& event, Kind kind) {
  ThreadLog& log = *writer.log;
  const std::uint64_t place = event.path != no_path ? std::uint64_t{1} << 32 | event.path : event.site;
  const std::uint64_t key = kind == Kind::region ? std::hash<std::string_view>{}(event.label) | std::uint64_t{1} << 63
                                                 : std::uint64_t{event.type->index} << 33 | place;
  // Reading the clock until it is time is no loop of steps.
  if (std::exchange(writer.last_key, key) == key && kind == Kind::query) return;
  if (log.callees.size() == most_callees && writer.callees.size() >= 2 * most_callees) [[unlikely]]
    return;
  std::uint32_t& number = writer.callees[key];
  if (number == 0) [[unlikely]] {
    if (log.callees.size() == most_callees) return;
    log.callees.push_back({.key = key,
                           .name = event.type->is_openmp() ? trace::construct_name(event)
                                   : kind == Kind::region  ? std::string(event.label)
                                                           : event.type->stem,
                           .site = pass_.work.trace.catalog().place_of(event),
                           .path = event.path,
                           .is_mpi = kind == Kind::mpi,
                           .is_query = kind == Kind::query,
                           .is_region = kind == Kind::region,
                           .first = log.calls.size()});
    number = static_cast<std::uint32_t>(log.callees.size());
  }
  Callee& callee = log.callees[number - 1];
  ++callee.count;
  callee.last = log.calls.size();
  writer.open.push_back({log.calls.size(), event.depth, kind == Kind::mpi});
  log.calls.push_back({.enter = event.time, .callee = (number - 1) & (most_callees - 1)});
}

void CallLog::leave(Writer& writer, std::uint32_t depth, Time time) {
  for (; !writer.open.empty() && writer.open.back().depth >= depth; writer.open.pop_back()) {
    LoggedCall& call = writer.log->calls.edit(writer.open.back().call);
    const Time length = std::clamp(time - call.enter, Time{}, Time(LoggedCall::longest));
    call.nanoseconds = static_cast<std::uint64_t>(length.count()) & LoggedCall::longest;
  }
}

void CallLog::finish() {
  for (auto& [thread, writer] : writers_) leave(writer, 0, pass_.overview.integrity.end);
}

}  // namespace hpctrace::analysis::steps
