#include "test/unit/analysis/synthetic_trace.hpp"

#include <fmt/format.h>

#include "core/events/core.hpp"
#include "core/events/mpi.hpp"
#include "core/events/openmp.hpp"
#include "core/events/user.hpp"
#include "core/support/text.hpp"

namespace hpctrace::test {
namespace {

using std::chrono::milliseconds;
using Thread = SyntheticTrace::Thread;

constexpr int lines = 100;

std::string schema() {
  std::string text = schema_text(core::provider, core::events) + schema_text(omp::provider, omp::events) +
                     schema_text(pmpi::provider, pmpi::events) + schema_text(user::provider, user::events) +
                     schema_text(sampling::provider, sampling::events) +
                     "1 hpctrace_posix:read_enter posix\n2 hpctrace_posix:read_exit posix\n";
  const std::map<std::string, std::pair<std::string, std::string>> calls{
      {"Init", {}},
      {"Finalize", {}},
      {"Send", {"dest:s32 tag:s32", ""}},
      {"Recv", {"source:s32 tag:s32", "status_source:s32"}},
      {"Sendrecv", {"dest:s32 sendtag:s32 source:s32 recvtag:s32", "status_source:s32"}},
      {"Irecv", {"source:s32 tag:s32", "request:x64"}},
      {"Isend", {"dest:s32 tag:s32", "request:x64"}},
      {"Bsend", {"dest:s32 tag:s32", ""}},
      {"Ibarrier", {"", "request:x64"}},
      {"Wait", {"request:x64", ""}},
      {"Comm_split", {}},
      {"Test", {"request:x64", ""}},
      {"Barrier", {}},
      {"Scan", {}},
      {"Bcast", {"root:s32", ""}},
      {"Reduce", {"root:s32", ""}}};
  for (const auto& [name, fields] : calls) {
    text += fmt::format(
        "1 hpctrace_mpi:MPI_{0}_enter other comm:x64 {1}\n2 hpctrace_mpi:MPI_{0}_exit other return_value:s32 {2}\n",
        name, fields.first, fields.second);
  }
  return text;
}

}  // namespace

SyntheticTrace::SyntheticTrace(int ranks, int end) : ranks_(ranks), end_(milliseconds(end)) {
  const std::string declarations = schema();
  for (const std::string_view line : split(declarations, "\n")) {
    const trace::Type& type = catalog_.add_type(line);
    types_[type.full_name()] = &type;
  }
  for (int line = 1; line < lines; ++line) catalog_.append_site({.function = "f", .file = "a.c", .line = line});
  for (int rank = 0; rank < ranks; ++rank) {
    on(rank)
        .note(0, "core:process_start")
        .note(0, "mpi:constants", {{"any_source", -2}, {"any_tag", -1}, {"proc_null", -1}, {"root", -3}})
        .note(0, "mpi:comm_members", {{"stride", 1}, {"count", ranks}})
        .note(0, "mpi:comm_defined");
  }
}

void SyntheticTrace::add(trace::Event event, const std::string& name, const Fields& fields) {
  const trace::Type* type = event.type = types_.at("hpctrace_" + name);
  end_ = std::max(end_, event.time);
  Stored& stored = events_.emplace_back(Stored{.event = event, .label = {}});
  for (const auto& [field_name, value] : fields) {
    const Field* field = type->find(field_name);
    if (field == nullptr) throw Error(name + " has no " + field_name);
    stored.scalars.at(field->slot) = value;
  }
}

trace::PathId SyntheticTrace::path_of(const std::string& names) {
  trace::PathId path = trace::no_path;
  for (const std::string_view name : split(names, " ")) {
    const Owner owner = name.starts_with("libc:")  ? Owner::system
                        : name.starts_with("mpi:") ? Owner::mpi
                                                   : Owner::program;
    const SourceLine site{
        .function = std::string(name.substr(name.find(':') + 1)), .file = "b.c", .line = 1, .owner = owner};
    path = catalog_.paths().add({path, catalog_.add_site(site)});
  }
  return path;
}

void SyntheticTrace::drop_if(const std::function<bool()>& drops) {
  std::erase_if(events_, [&](const Stored& stored) { return stored.event.time > trace::Time{} && drops(); });
}

void SyntheticTrace::shift_clock(int rank, int by) {
  for (Stored& stored : events_) {
    if (stored.event.rank == rank && stored.event.time > trace::Time{}) stored.event.time += milliseconds(by);
  }
  end_ += milliseconds(by);
}

trace::Integrity SyntheticTrace::read(trace::EventSink& sink) {
  trace::Integrity integrity = known_integrity();
  integrity.include(read_ranks({integrity.ranks.begin(), integrity.ranks.end()}, sink));
  return integrity;
}

std::vector<std::pair<int, std::uint64_t>> SyntheticTrace::rank_sizes() const {
  std::vector<std::pair<int, std::uint64_t>> sizes(ranks_);
  for (int rank = 0; rank < ranks_; ++rank) sizes[rank] = {rank, 1000};
  return sizes;
}

trace::Integrity SyntheticTrace::read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) {
  std::vector<const Stored*> own;
  for (const Stored& stored : events_) {
    if (std::ranges::binary_search(ranks, stored.event.rank)) own.push_back(&stored);
  }
  std::ranges::stable_sort(own, {}, [](const Stored* stored) { return stored->event.time; });
  std::array<std::string_view, max_variable_fields> texts{};
  for (const Stored* stored : own) {
    trace::Event event = stored->event;
    texts[0] = event.is(pmpi::failed_polls) ? "MPI_Test" : std::string_view(stored->label);
    event.values = {stored->scalars.data(), texts.data()};
    if (!event.is(sampling::affinity)) event.label = stored->label;
    sink.add(event);
  }
  trace::Integrity found;
  found.events = own.size();
  return found;
}

trace::Integrity SyntheticTrace::known_integrity() const {
  trace::Integrity integrity;
  integrity.end = end_;
  for (int rank = 0; rank < ranks_; ++rank) integrity.ranks.insert(rank);
  return integrity;
}

Thread& Thread::note(int time, const std::string& name, Fields fields, int line) {
  trace::Event event;
  event.time = milliseconds(time);
  event.rank = rank_;
  event.thread = number_;
  event.depth = static_cast<std::uint32_t>(open_.size());
  event.site = line;
  trace_.add(event, name, fields);
  return *this;
}

Thread& Thread::enter(int time, const std::string& name, Fields fields, int line, std::string label) {
  open_.push_back(name);
  note(time, name + "_enter", std::move(fields), line);
  trace_.events_.back().label = std::move(label);
  return *this;
}

Thread& Thread::leave(int time, Fields fields) {
  note(time, open_.back() + "_exit", std::move(fields));
  open_.pop_back();
  return *this;
}

Thread& Thread::call(int from, int to, const std::string& function, Fields fields, int line) {
  return enter(from, "mpi:MPI_" + function, std::move(fields), line).leave(to);
}

Thread& Thread::post(int time, const std::string& function, Fields fields, int request) {
  return enter(time, "mpi:MPI_" + function, std::move(fields), lines - 2).leave(time + 1, {{"request", request}});
}

Thread& Thread::wait(int from, int to, const std::vector<int>& requests, int line) {
  enter(from, "mpi:MPI_Wait", {}, line);
  for (const int request : requests) note(to, "mpi:request_completed", {{"request", request}});
  return leave(to);
}

Thread& Thread::start(int time, int parent, int born) {
  return note(time, "core:thread_start")
      .note(time, "core:thread_origin", {{"parent", parent}, {"age", trace::Time(milliseconds(time - born)).count()}});
}

Thread& Thread::fork(int time, int team, int size, int line) {
  return enter(time, "omp:parallel", {{"parallel", team}}, line).join_team(time, team, 0, size, line);
}

Thread& Thread::join_team(int time, int team, int place, int size, int line) {
  return enter(time, "omp:implicit_task", {{"parallel", team}, {"omp_thread", place}, {"team_size", size}}, line);
}

Thread& Thread::end_team(int from, int to, int team) {
  enter(from, "omp:barrier", {{"kind", 9}}, lines - 1).leave(to).leave(to);
  return !open_.empty() && open_.back() == "omp:parallel" ? leave(to, {{"parallel", team}}) : *this;
}

Thread& Thread::run(int from, int to, const std::string& path, int without_core) {
  for (int time = from + 1 + without_core; time <= to; time += 1 + without_core) {
    note(time, "sampling:sample", {{"cpu_time", 1'000'000}, {"run_queue", without_core * 1'000'000}}).from(path);
    trace_.events_.back().event.time -= std::chrono::microseconds(1);
  }
  return *this;
}

Thread& Thread::block(int from, int to, const std::string& path, sampling::Blocking kind) {
  const std::int64_t duration = trace::Time(milliseconds(to - from)).count();
  return note(to, "sampling:blocked", {{"duration", duration}, {"kind", static_cast<int>(kind)}}).from(path);
}

Thread& Thread::bind(const std::string& cpus) {
  note(0, "sampling:affinity");
  trace_.events_.back().label = cpus;
  return *this;
}

Thread& Thread::from(const std::string& path) {
  trace::Event& event = trace_.events_.back().event;
  event.path = trace_.path_of(path);
  event.site = trace_.catalog_.paths()[event.path].site;
  return *this;
}

Thread& Thread::lose(int time) {
  open_.clear();
  return enter(time, "core:lost").leave(time);
}

}  // namespace hpctrace::test
