// Reads one thread's packets. It marks what is missing between them, and puts a slice around each run of failed polls.
#pragma once

#include <atomic>

#include "trace/raw/node_clock.hpp"
#include "trace/raw/process_definitions.hpp"
#include "trace/symbols/assembler.hpp"

namespace hpctrace::raw {

// What the streams of one process share.
struct ProcessReading {
  const ProcessDefinitions definitions;
  NodeClock clock;
  Ticks last_seen;
  trace::Integrity& integrity;
  trace::Assembler assembler;
  std::atomic<std::uint64_t>& bytes_read;
  // Zero for all. Otherwise, how many of each thread's last packets to read.
  std::size_t last_packets;
};

class StreamCursor final : public trace::EventSource {
 public:
  // `thread` is the number to give events; a stream of definitions gives them to the process's first thread.
  StreamCursor(ProcessReading& process, const Stream& stream, std::uint32_t thread);

  [[nodiscard]] trace::Time next_time() const override { return marks_.empty() ? time_ : marks_.front().time; }
  void read_until(trace::Time limit, trace::EventSink& sink) override;

 private:
  // An event that we make up. All come before the decoded one.
  struct Mark {
    const trace::Type* type;
    trace::Time time;
    std::uint64_t count;
  };

  void advance();
  void advance_slowly(bool decoded);
  bool open_next_packet();
  void mark_gap(std::uint64_t events, const PacketHeader& next);
  void hide_late_end(trace::Time since);
  void convert_durations();
  void end_polling();
  void mark(const trace::Type* type, trace::Time time, std::uint64_t count = 0);
  void report_damage(std::string_view what);

  ProcessReading& process_;
  const TypeTable& types_;
  trace::Assembler::Thread& thread_;
  Stream::const_iterator next_packet_;
  Stream::const_iterator end_;
  const Packet* packet_ = nullptr;
  bool is_definitions_;
  bool is_samples_;
  bool starts_late_ = false;
  bool has_ended_ = false;
  std::uint64_t events_seen_ = 0;

  const trace::Type* type_ = nullptr;
  trace::Time time_{};
  Values values_;
  std::deque<Mark> marks_;

  const trace::Type* polling_enter_;
  const trace::Type* polling_exit_;
  std::optional<trace::Time> polling_until_;
  Scalars converted_{};
  RecordDecoder decoder_;
};

}  // namespace hpctrace::raw
