// Cuts a selection out of a trace, as slices that nest and that all end, whatever the trace has lost.
#pragma once

#include "analysis/model/selection.hpp"
#include "trace/model/by_thread.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output {

using trace::Event;
using trace::ThreadId;
using trace::Time;

struct SliceEnd {
  enum class Reason : std::uint8_t {
    recorded,
    cut,        // By the window, or by a gap.
    trace_end,  // The thread was still in it.
  };

  ThreadId thread;
  const trace::Type* entered = nullptr;
  std::uint64_t subject = 0;  // The first field of its _enter.
  std::uint32_t depth = 0;
  Time time{};
  Reason reason = Reason::recorded;
  const Event* exit = nullptr;  // If it was recorded.
  // The whole slice, as far as the trace has it, of which the window may hold only a part.
  Time true_begin{};
  Time true_end{};
};

// Each rank's calls come in time order.
class SliceSink {
 public:
  virtual ~SliceSink() = default;
  virtual void enter(const Event& event) = 0;
  virtual void leave(const SliceEnd& end) = 0;
  virtual void instant(const Event& event) = 0;
};

// Whether it stands for packets missing from a rank's file, which may have held events of any of its threads.
bool is_gap_of_rank(const Event& event);

// Slices that are open when the window begins, and earlier definitions, move to its beginning. Those that are open
// when it ends are ended there, but only once their true end is known.
class Cut final : public trace::EventSink {
 public:
  Cut(analysis::Selection selection, SliceSink& sink) : selection_(std::move(selection)), sink_(sink) {}

  void add(const Event& event) override;
  // Throws Error if the selection is not in the trace.
  void finish(const trace::Integrity& integrity);

 private:
  // An _enter that outlives the reader's buffers.
  struct HeldEvent {
    void hold(const Event& original);
    void send(Time time, SliceSink& sink) const;

    Event event;
    std::string label;
    Scalars scalars{};
    std::array<std::string, max_variable_fields> variables;
  };
  struct Slice {
    const trace::Type* type;
    std::uint64_t subject;
    std::uint32_t depth;
    Time begin;
  };
  struct Thread {
    std::vector<Slice> open;
    std::vector<HeldEvent> held;  // For each open slice, until the window begins.
  };
  struct Rank {
    enum class Phase : std::uint8_t { before, inside, after };
    Phase phase = Phase::before;
    Time latest{};
    trace::RecentMap<std::uint32_t, Thread> threads;
  };
  struct Traits {
    explicit Traits(const trace::Type& type);
    bool defines = false;  // It tells what a process, thread or handle is, and later events need that.
  };

  void enter(Rank& rank, const Event& event);
  void leave(Rank& rank, const Event& event);
  void begin_window(Rank& rank);
  void end_slices(const Rank& rank, Thread& thread, std::uint32_t from_depth, SliceEnd end);
  void end_all_slices(int number, Rank& rank, Time time, SliceEnd::Reason reason);

  analysis::Selection selection_;
  SliceSink& sink_;
  trace::ByRank<Rank> ranks_;
  trace::PerType<Traits> traits_;
  std::uint16_t events_ = 0;  // It wraps round.
};

// Whether `others` needs the ranks that are not selected.
enum class OtherRanks : bool { skipped, read };

// Reads the selection, and no more of the trace than it must. `others` gets every event that is read, before `sink`.
trace::Integrity read_cut(trace::Trace& trace, const analysis::Selection& selection, SliceSink& sink,
                          trace::EventSink* others = nullptr, OtherRanks other_ranks = OtherRanks::read);

}  // namespace hpctrace::output
