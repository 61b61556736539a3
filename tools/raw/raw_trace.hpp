// The events in a trace folder's raw/, whether the job has ended, was killed, or still runs.
#pragma once

#include <atomic>

#include "tools/raw/node_clock.hpp"
#include "tools/raw/process_definitions.hpp"
#include "tools/source/symbolizer.hpp"
#include "tools/trace/trace.hpp"

namespace hpctrace::raw {

class RawTrace final : public trace::Trace {
 public:
  explicit RawTrace(const TraceFolder& folder, bool runs_elsewhere = false);

  // That of the lowest rank first. Their wall clocks place them, until `correct_clocks` is given the same list.
  [[nodiscard]] const std::vector<trace::NodeTiming>& nodes() const { return shared_.nodes; }
  void correct_clocks(std::vector<trace::NodeTiming> corrections);

  // From now on, reads only about this many of each thread's last bytes.
  void keep_to_the_last(std::size_t bytes) { last_packets_ = bytes / max_packet_size; }

  trace::Condition read(trace::EventSink& sink) override;

  // Ranks can also be read one by one, from several threads. Each fills in its own part of the condition.
  [[nodiscard]] std::vector<int> ranks() const;
  std::unique_ptr<trace::EventSource> open_rank(int rank, trace::Condition& part);
  [[nodiscard]] trace::Condition combine(const std::deque<trace::Condition>& parts) const;

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  // The highest rank or thread number.
  [[nodiscard]] std::uint64_t highest_number() const;

 private:
  struct Node {
    std::string host;
    PacketIndex index;
    std::deque<ProcessDefinitions> processes;
    NodeClock clock;
  };
  struct Process {
    const ProcessDefinitions* definitions;
    const Node* node;
  };
  class RankSource;

  void list_nodes();
  void set_clocks();

  std::deque<Node> nodes_;
  std::map<int, std::vector<Process>> ranks_;
  trace::Condition shared_;
  Symbolizer symbolizer_;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::size_t last_packets_ = 0;
};

}  // namespace hpctrace::raw
