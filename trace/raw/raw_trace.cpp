#include "trace/raw/raw_trace.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/ring/ring.hpp"
#include "core/support/text.hpp"
#include "trace/model/merge.hpp"
#include "trace/raw/device_cursor.hpp"
#include "trace/raw/process_survey.hpp"
#include "trace/raw/stream_cursor.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace::raw {

using trace::Integrity;
using trace::Time;

// All threads of one rank. Where a script runs several programs as one rank, their threads are numbered on.
class RawTrace::RankSource final : public trace::EventSource {
 public:
  RankSource(RawTrace& trace, int rank, std::size_t shortest_turn, Integrity& part)
      : part_(part), shortest_turn_(shortest_turn) {
    part.is_running = trace.shared_.is_running;
    std::uint32_t first_thread = 0;
    for (const Process& process : trace.ranks_.at(rank)) {
      processes_.push_back(
          std::unique_ptr<ProcessReading>(new ProcessReading{trace.definitions_of(process),
                                                             process.node->clock,
                                                             trace.index_of(*process.node).last_seen(),
                                                             part,
                                                             {trace.catalog_, trace.symbolizer_, rank, part},
                                                             trace.bytes_read_,
                                                             trace.last_packets_}));
      add_streams(*processes_.back(), first_thread);
      first_thread += process.survey->threads;
    }
  }

  [[nodiscard]] Time next_time() const override { return streams_.next_time(); }
  void read_until(Time limit, trace::EventSink& sink) override {
    const std::uint64_t end_of_turn = part_.events + shortest_turn_;
    streams_.read_until(limit, sink);
    while (part_.events < end_of_turn && next_time() != trace::never)
      streams_.read_until(next_time() + rank_slack, sink);
  }

 private:
  void add_streams(ProcessReading& process, std::uint32_t first_thread) {
    const ProcessDefinitions& definitions = process.definitions;
    definitions.for_each([&](const trace::Event& event) { process.assembler.foresee(event); });
    if (definitions.status != 0) process.integrity.statuses[definitions.rank] = definitions.status;
    // Definitions have the highest thread number, and must come first among events of the same time.
    for (const auto& [thread, stream] : std::views::reverse(definitions.streams)) {
      if (thread == device_log) {
        streams_.add(std::make_unique<DeviceCursor>(process, stream, device_locations_));
      } else {
        streams_.add(std::make_unique<StreamCursor>(process, stream, first_thread + definitions.thread_of(thread)));
      }
    }
    const std::size_t expected = std::size_t{definitions.threads_opened} + 1;
    const auto found =
        static_cast<std::size_t>(std::ranges::count_if(std::views::keys(definitions.streams), [](std::uint32_t stream) {
          return thread_of_stream(stream) == stream && stream != device_log;
        }));
    if (found < expected && !process.integrity.is_running) {
      process.integrity.damage.insert(
          fmt::format("rank {} lacks {}", definitions.rank, counted(expected - found, "whole stream")));
    }
  }

  const Integrity& part_;
  std::size_t shortest_turn_;
  std::uint32_t device_locations_ = 0;
  std::vector<std::unique_ptr<ProcessReading>> processes_;
  trace::Merge streams_;
};

RawTrace::RawTrace(TraceFolder folder, trace::Workers& processes, bool runs_elsewhere) : folder_(std::move(folder)) {
  survey_nodes(processes, runs_elsewhere);
  shared_.is_running = runs_elsewhere;
  shared_.transport = "lttng";
  std::set<std::string> jobs;
  for (Node& node : nodes_) {
    for (const NodeSurvey::Process& process : node.survey.processes) ranks_[process.rank].push_back({&process, &node});
    const Integrity& own = node.survey.integrity;
    if (own.transport != "lttng") shared_.transport = own.transport;
    if (own.is_running) shared_.is_running = true;
    shared_.include(own);
    jobs.insert(node.survey.jobs.begin(), node.survey.jobs.end());
  }
  if (jobs.size() > 1) {
    shared_.damage.insert(
        fmt::format("{} holds the data of {} runs, so no figure can be trusted; copy one run's into an empty folder",
                    folder_.raw().string(), jobs.size()));
  }
  for (auto& [rank, of_rank] : ranks_) {
    std::ranges::sort(of_rank, {}, [](const Process& process) { return process.survey->started_wall_time; });
  }
  list_nodes();
  set_clocks();
}

void RawTrace::survey_nodes(trace::Workers& processes, bool runs_elsewhere) {
  std::vector<std::string> hosts;
  if (processes.is_root()) {
    for (const NodeFolder& node : folder_.nodes()) hosts.push_back(node.path().filename());
  }
  for (const std::string& host : processes.broadcast(hosts)) nodes_.emplace_back().survey.host = host;

  std::vector<NodeSurvey> surveys;
  std::set<std::string> types;
  const std::size_t threads = std::min(trace::threads_for(processes), nodes_.size() / processes.size());
  trace::on_threads(processes, threads, [&](trace::Workers& workers) {
    std::vector<NodeSurvey> own;
    std::set<std::string> own_types;
    const auto border = [&](std::size_t worker) {
      return (worker * nodes_.size() + workers.size() - 1) / workers.size();
    };
    for (std::size_t at = border(workers.index()); at < border(workers.index() + 1); ++at)
      own.push_back(
          NodeSurvey::of(folder_.node(nodes_[at].survey.host), index_of(nodes_[at]), runs_elsewhere, own_types));
    own = workers.gather_rows(std::move(own));
    for (std::set<std::string>& some : workers.gather(std::move(own_types))) types.merge(some);
    if (workers.is_root()) surveys = std::move(own);
  });
  for (auto node = nodes_.begin(); NodeSurvey & survey : processes.broadcast(surveys))
    (node++)->survey = std::move(survey);
  // All of them now, so that readers only look them up.
  for (const std::string& line : processes.broadcast(types)) catalog_.add_type(line);
}

const PacketIndex& RawTrace::index_of(Node& node) const {
  std::call_once(node.indexed, [&] { node.index.emplace(folder_.node(node.survey.host)); });
  return node.index.value();  // NOLINT(bugprone-unchecked-optional-access)
}

ProcessDefinitions RawTrace::definitions_of(const Process& process) {
  const auto& found = index_of(*process.node).processes();
  const auto streams = found.find(process.survey->id);
  if (streams == found.end())
    throw Error(
        fmt::format("the raw data of node {} does not look the same to all processes", process.node->survey.host));
  return {streams->second, catalog_};
}

void RawTrace::list_nodes() {
  std::map<const Node*, std::size_t> places;
  for (const auto& [rank, processes] : ranks_) {
    const Node* node = processes.front().node;
    const auto [place, is_new] = places.try_emplace(node, shared_.nodes.size());
    if (is_new) shared_.nodes.emplace_back().host = node->survey.host;
    shared_.nodes[place->second].ranks.push_back(rank);
  }
}

void RawTrace::correct_clocks(std::vector<trace::NodeTiming> corrections) {
  shared_.nodes = std::move(corrections);
  Time earliest = trace::never;
  for (Node& node : nodes_) {
    const auto correction = std::ranges::find(shared_.nodes, node.survey.host, &trace::NodeTiming::host);
    if (correction != shared_.nodes.end()) node.clock.correct(correction->offset, correction->drift);
    if (!node.survey.processes.empty()) earliest = std::min(earliest, node.clock.start());
  }
  // Time 0 stays the start of the first process.
  for (Node& node : nodes_) node.clock.correct(-trace::to_seconds(earliest), 0);
  shared_.origin += earliest.count();
  for (trace::NodeTiming& node : shared_.nodes) node.offset += node.drift * (trace::to_seconds(earliest) - node.offset);
}

// Nodes are placed by their wall clocks.
void RawTrace::set_clocks() {
  std::optional<std::int64_t> origin;
  for (const Node& node : nodes_) {
    if (const auto* first = node.survey.first_process())
      origin = std::min(origin.value_or(INT64_MAX), first->started_wall_time);
  }
  shared_.origin = origin.value_or(0);
  for (Node& node : nodes_) {
    const NodeSurvey& survey = node.survey;
    const auto* first = survey.first_process();
    const Time offset(first != nullptr ? first->started_wall_time - shared_.origin : 0);
    node.clock = NodeClock(first != nullptr ? first->started.value_or(survey.first_sample) : survey.first_sample,
                           survey.last_sample, std::min(offset, NodeClock::longest));
  }
}

std::vector<trace::Partition::Load> RawTrace::loads() const {
  std::vector<trace::Partition::Load> all;
  for (const auto& [rank, processes] : ranks_) {
    all.emplace_back(rank, 0);
    for (const Process& process : processes) all.back().second += process.survey->bytes;
  }
  // In the order of the survey, so that a process mostly reads the nodes that it has looked through.
  std::ranges::stable_sort(all, {}, [this](const auto& load) -> const std::string& {
    return ranks_.at(load.first).front().node->survey.host;
  });
  return all;
}

Integrity RawTrace::read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) {
  return read_in_turns(ranks, long_turn, sink);
}

Integrity RawTrace::read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn, trace::EventSink& sink) {
  std::deque<Integrity> parts;
  trace::Merge all(rank_slack);
  for (const int rank : ranks) all.add(std::make_unique<RankSource>(*this, rank, shortest_turn, parts.emplace_back()));
  all.read_until(trace::never, sink);
  Integrity found;
  for (const Integrity& part : parts) found.include(part);
  return found;
}

void RawTrace::survey_records(trace::Workers& processes) {
  if (std::exchange(is_surveyed_, true)) return;
  const std::vector<int> ranks = trace::Partition(loads(), processes.size()).ranks_of(processes.index());
  std::atomic<std::size_t> next = 0;
  std::mutex lock;
  trace::Alone alone;
  trace::on_threads(alone, std::min(trace::threads_for(processes), ranks.size()), [&](trace::Workers& /*workers*/) {
    for (std::size_t at = next++; at < ranks.size(); at = next++) {
      for (const Process& process : ranks_.at(ranks[at])) {
        const Magnitudes own = survey_process(definitions_of(process), last_packets_, catalog_, symbolizer_);
        const std::lock_guard guard(lock);
        magnitudes_.include(own);
      }
    }
  });
  magnitudes_ = processes.all_reduce(std::move(magnitudes_), std::mem_fn(&Magnitudes::include));
  if (std::ranges::none_of(catalog_.types(), [](const trace::Type& type) { return type.is(stacks::frame); })) return;
  if (processes.size() > 1) {
    for (const trace::Locations& some : processes.gather(catalog_.locations())) catalog_.include(some);
    catalog_.include(processes.broadcast(catalog_.locations()));
  }
  catalog_.settle();
  sites_of_paths_ = static_cast<trace::SiteId>(catalog_.site_count());
}

void RawTrace::agree_on_sites(trace::Workers& processes) {
  std::set<SourceLine> own;
  for (trace::SiteId id = sites_of_paths_; id < catalog_.site_count(); ++id) own.insert(catalog_.site(id));
  catalog_.replace_sites(processes.all_reduce(std::move(own), [](auto& all, auto& more) { all.merge(more); }),
                         sites_of_paths_);
}

Integrity RawTrace::join(Integrity found, trace::Workers& processes) const {
  for (const std::string& file : symbolizer_.unreadable_files()) {
    found.notes.insert(file + " is gone or was rebuilt, so its call sites have no source lines.");
  }
  Integrity whole = shared_;
  whole.include(processes.all_reduce(std::move(found), std::mem_fn(&Integrity::include)));
  // Where nothing is missing, a broken packet was only a stale one.
  for (const Node& node : nodes_) {
    if (!whole.lost.empty() || !whole.damage.empty())
      whole.damage.insert(node.survey.broken_packets.begin(), node.survey.broken_packets.end());
  }
  if (const std::vector<int> left_out(whole.left_out_ranks.begin(), whole.left_out_ranks.end()); !left_out.empty()) {
    whole.notes.insert("the rank filter left out " + format_ranks(left_out) + ".");
  }
  return whole;
}

Integrity RawTrace::read(trace::EventSink& sink) {
  const auto ranks = std::views::keys(ranks_);
  trace::Alone alone;
  return join(read_in_turns({ranks.begin(), ranks.end()}, 1, sink), alone);
}

std::uint64_t RawTrace::bytes() const {
  std::uint64_t total = 0;
  for (const auto& [rank, bytes] : loads()) total += bytes;
  return total;
}

std::uint64_t RawTrace::highest_number() const {
  const auto is_of_device = [](const trace::Type& type) { return type.is(gpu::activity); };
  std::uint64_t highest = std::ranges::any_of(catalog_.types(), is_of_device) ? device_log : 0;
  for (const auto& [rank, processes] : ranks_) {
    std::uint64_t threads = 0;
    for (const Process& process : processes) threads += process.survey->threads;
    highest = std::max({highest, threads, static_cast<std::uint64_t>(rank)});
  }
  return highest;
}

}  // namespace hpctrace::raw
