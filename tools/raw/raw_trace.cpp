#include "tools/raw/raw_trace.hpp"

#include <fmt/core.h>

#include <ranges>

#include "core/support/text.hpp"
#include "tools/raw/stream_cursor.hpp"
#include "tools/trace/merge.hpp"

namespace hpctrace::raw {

using trace::Condition;
using trace::Time;

// All threads of one rank. Where a script runs several programs as one rank, their threads are numbered on.
class RawTrace::RankSource final : public trace::EventSource {
 public:
  RankSource(RawTrace& trace, int rank, Condition& part) {
    std::uint32_t first_thread = 0;
    for (const auto& [definitions, node] : trace.ranks_.at(rank)) {
      processes_.push_back(
          std::unique_ptr<ProcessReading>(new ProcessReading{*definitions,
                                                             node->clock,
                                                             node->index.last_seen(),
                                                             part,
                                                             {trace.catalog_, trace.symbolizer_, rank, part},
                                                             trace.bytes_read_,
                                                             trace.last_packets_}));
      add_streams(*processes_.back(), first_thread);
      first_thread += definitions->threads;
    }
  }

  [[nodiscard]] Time next_time() const override { return streams_.next_time(); }
  void read_until(Time limit, trace::EventSink& sink) override { streams_.read_until(limit, sink); }

 private:
  void add_streams(ProcessReading& process, std::uint32_t first_thread) {
    const ProcessDefinitions& definitions = process.definitions;
    definitions.for_each([&](const trace::Event& event) {
      if (event.type->name == "module") process.assembler.add_module(event);
    });
    // Definitions have the highest thread number, and must come first among events of the same time.
    for (const auto& [thread, stream] : std::views::reverse(definitions.streams)) {
      streams_.add(
          std::make_unique<StreamCursor>(process, stream, first_thread + (thread == definitions_thread ? 0 : thread)));
    }
    const std::size_t expected = std::size_t{definitions.threads_opened} + 1;
    if (definitions.streams.size() < expected && !process.condition.is_running) {
      process.condition.damage.insert(fmt::format("rank {} lacks {}", definitions.rank,
                                                  counted(expected - definitions.streams.size(), "whole stream")));
    }
  }

  std::vector<std::unique_ptr<ProcessReading>> processes_;
  trace::Merge streams_;
};

RawTrace::RawTrace(const TraceFolder& folder, bool runs_elsewhere) {
  shared_.is_running = runs_elsewhere;
  shared_.transport = "lttng";
  for (const NodeFolder& node_folder : folder.nodes()) {
    Node& node = nodes_.emplace_back(Node{node_folder.path().filename(), PacketIndex(node_folder), {}, {}});
    for (const auto& [id, streams] : node.index.processes()) {
      const ProcessDefinitions& definitions = node.processes.emplace_back(streams, catalog_);
      ranks_[definitions.rank].push_back({&definitions, &node});
    }
    if (node.index.used_fallback()) shared_.transport = "file";
    if (node.index.is_running()) shared_.is_running = true;
    if (!runs_elsewhere && !node_folder.spool() && !node_folder.is_sealed()) {
      shared_.damage.insert(
          fmt::format("node {} stopped before it had stored everything; if it has not restarted, 'hpctrace finish' "
                      "there recovers the rest",
                      node.host));
    }
    const std::string notes = read_file(node_folder.notes()).value_or("");
    for (const std::string_view note : split(notes, "\n")) shared_.notes.emplace(note);
  }
  for (auto& [rank, processes] : ranks_) {
    std::ranges::sort(processes, {}, [](const Process& process) { return process.definitions->started_wall_time; });
  }
  list_nodes();
  set_clocks();
}

void RawTrace::list_nodes() {
  std::map<const Node*, std::size_t> places;
  for (const auto& [rank, processes] : ranks_) {
    const Node* node = processes.front().node;
    const auto [place, is_new] = places.try_emplace(node, shared_.nodes.size());
    if (is_new) shared_.nodes.emplace_back().host = node->host;
    shared_.nodes[place->second].ranks.push_back(rank);
  }
}

void RawTrace::correct_clocks(std::vector<trace::NodeTiming> corrections) {
  shared_.nodes = std::move(corrections);
  bytes_read_ = 0;
  Time earliest = trace::never;
  for (Node& node : nodes_) {
    const auto correction = std::ranges::find(shared_.nodes, node.host, &trace::NodeTiming::host);
    if (correction != shared_.nodes.end()) node.clock.correct(correction->offset, correction->drift);
    if (!node.processes.empty()) earliest = std::min(earliest, node.clock.start());
  }
  // Time 0 stays the start of the first process.
  for (Node& node : nodes_) node.clock.correct(-trace::to_seconds(earliest), 0);
  shared_.origin += earliest.count();
  for (trace::NodeTiming& node : shared_.nodes) node.offset += node.drift * (trace::to_seconds(earliest) - node.offset);
}

// Nodes are placed by their wall clocks.
void RawTrace::set_clocks() {
  const auto first_process = [](const Node& node) {
    const ProcessDefinitions* first = nullptr;
    for (const ProcessDefinitions& process : node.processes) {
      if (process.started && (first == nullptr || process.started->ticks < first->started->ticks)) first = &process;
    }
    return first;
  };
  std::optional<std::int64_t> origin;
  for (const Node& node : nodes_) {
    if (const auto* first = first_process(node))
      origin = std::min(origin.value_or(INT64_MAX), first->started_wall_time);
  }
  shared_.origin = origin.value_or(0);
  for (Node& node : nodes_) {
    const auto samples = node.index.clock_samples();
    if (!samples) continue;
    const auto* first = first_process(node);
    const Time offset(first != nullptr ? first->started_wall_time - shared_.origin : 0);
    node.clock = NodeClock(first != nullptr ? first->started.value_or(samples->first) : samples->first, samples->second,
                           std::min(offset, NodeClock::longest));
  }
}

std::vector<int> RawTrace::ranks() const {
  const auto keys = std::views::keys(ranks_);
  return {keys.begin(), keys.end()};
}

std::unique_ptr<trace::EventSource> RawTrace::open_rank(int rank, Condition& part) {
  part.is_running = shared_.is_running;
  return std::make_unique<RankSource>(*this, rank, part);
}

Condition RawTrace::combine(const std::deque<Condition>& parts) const {
  Condition whole = shared_;
  for (const Condition& part : parts) whole.include(part);
  // Where nothing is missing, a broken packet was only a stale one.
  for (const Node& node : nodes_) {
    if (!whole.lost.empty() || !whole.damage.empty())
      whole.damage.insert(node.index.damage().begin(), node.index.damage().end());
  }
  if (const std::vector<int> left_out(whole.left_out_ranks.begin(), whole.left_out_ranks.end()); !left_out.empty()) {
    whole.notes.insert("the rank filter left out " + format_ranks(left_out) + ".");
  }
  for (const std::string& file : symbolizer_.unreadable_files()) {
    whole.notes.insert(file + " is gone or was rebuilt, so its call sites have no source lines.");
  }
  return whole;
}

Condition RawTrace::read(trace::EventSink& sink) {
  std::deque<Condition> parts;
  trace::Merge all(rank_slack);
  for (const int rank : ranks()) all.add(open_rank(rank, parts.emplace_back()));
  all.read_until(trace::never, sink);
  return combine(parts);
}

std::uint64_t RawTrace::bytes() const {
  std::uint64_t total = 0;
  for (const Node& node : nodes_) total += node.index.bytes();
  return total;
}

std::uint64_t RawTrace::highest_number() const {
  std::uint64_t highest = 0;
  for (const auto& [rank, processes] : ranks_) {
    std::uint64_t threads = 0;
    for (const Process& process : processes) threads += process.definitions->threads;
    highest = std::max({highest, threads, static_cast<std::uint64_t>(rank)});
  }
  return highest;
}

}  // namespace hpctrace::raw
