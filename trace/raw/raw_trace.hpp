// The events in a trace folder's raw/, whether the job has ended, was killed, or still runs.
#pragma once

#include <atomic>
#include <mutex>

#include "trace/model/trace.hpp"
#include "trace/raw/magnitudes.hpp"
#include "trace/raw/node_clock.hpp"
#include "trace/raw/node_survey.hpp"
#include "trace/raw/process_definitions.hpp"
#include "trace/symbols/symbolizer.hpp"
#include "trace/workers/partition.hpp"
#include "trace/workers/workers.hpp"

namespace hpctrace::raw {

class RawTrace final : public trace::Trace {
 public:
  // With the other processes, which each look through some of the nodes.
  RawTrace(TraceFolder folder, trace::Workers& processes, bool runs_elsewhere = false);

  // That of the lowest rank first. Their wall clocks place them, until `correct_clocks` is given the same list.
  [[nodiscard]] const std::vector<trace::NodeTiming>& nodes() const { return shared_.nodes; }
  void correct_clocks(std::vector<trace::NodeTiming> corrections);

  // From now on, reads only about this many of each thread's last bytes.
  void keep_to_the_last(std::size_t bytes) { last_packets_ = bytes / max_packet_size; }

  // With the other processes, before any reading: a call's place depends on all paths. Only the first call counts.
  void survey_records(trace::Workers& processes);
  [[nodiscard]] const Magnitudes& magnitudes() const { return magnitudes_; }

  trace::Integrity read(trace::EventSink& sink) override;

  // Ranks can also be read in parts, from several threads. Sites outside any path are then numbered as they are met.
  [[nodiscard]] std::vector<trace::Partition::Load> loads() const;
  trace::Integrity read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override;
  // With the other processes, once they have read all ranks among them: from now on, all number the sites alike.
  void agree_on_sites(trace::Workers& processes);
  // With the other processes: the whole integrity, from what each has found.
  [[nodiscard]] trace::Integrity join(trace::Integrity found, trace::Workers& processes) const;

  [[nodiscard]] bool is_empty() const { return ranks_.empty(); }
  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  // The highest rank or thread number.
  [[nodiscard]] std::uint64_t highest_number() const;

 private:
  struct Node {
    NodeSurvey survey;
    NodeClock clock;
    std::once_flag indexed;
    std::optional<PacketIndex> index;
  };
  struct Process {
    const NodeSurvey::Process* survey;
    Node* node;
  };
  class RankSource;

  trace::Integrity read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn, trace::EventSink& sink);
  void survey_nodes(trace::Workers& processes, bool runs_elsewhere);
  const PacketIndex& index_of(Node& node) const;
  ProcessDefinitions definitions_of(const Process& process);
  void list_nodes();
  void set_clocks();

  TraceFolder folder_;
  std::deque<Node> nodes_;
  std::map<int, std::vector<Process>> ranks_;
  trace::Integrity shared_;
  Symbolizer symbolizer_;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::size_t last_packets_ = 0;
  bool is_surveyed_ = false;
  Magnitudes magnitudes_;
  trace::SiteId sites_of_paths_ = 1;  // These come first, and keep their ids.
};

}  // namespace hpctrace::raw
