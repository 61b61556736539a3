// Turns one rank's events into what the timeline shows.
#pragma once

#include "output/html/heat_map.hpp"
#include "output/html/stretch.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::output::html {

// A thread's place in the timeline.
struct Row {
  ThreadId thread;
  Time begin{};
  Time end{};
  std::optional<LabelId> outside;  // What it does outside slices. Empty if it idles, or if that is not known.
  std::string name;
  std::uint32_t levels = 0;
  bool has_samples = false;

  static auto members(auto& self) {
    return std::tie(self.thread, self.begin, self.end, self.outside, self.name, self.levels, self.has_samples);
  }
};

class Drawing {
 public:
  struct Paint {
    LabelId label = 0;
    Colour colour{};
  };
  struct Open {
    Time begin{};
    Paint paint;
    PathId path = trace::no_path;
    std::uint32_t depth = 0;
  };
  struct Thread {
    Row row;  // Its time is accounted for up to the row's end.
    std::vector<Open> open;
    bool is_unrecorded = false;   // Outside any slice.
    bool is_overwritten = false;  // Until its first event.
    bool has_stopped = false;

    static auto members(auto& self) {
      return std::tie(self.row, self.open, self.is_unrecorded, self.is_overwritten, self.has_stopped);
    }
  };
  // All that it takes to go on from some moment.
  struct State {
    std::map<std::uint32_t, Thread> threads;
    std::map<CounterId, double> counters;
    Paint own_code;

    static auto members(auto& self) { return std::tie(self.threads, self.counters, self.own_code); }
  };

  // From the trace's start. `known` tells of calls that passed us by.
  Drawing(int rank, Labels::Finder& labels, const trace::Integrity& known);
  Drawing(int rank, Labels::Finder& labels, State state);

  // Where it draws from now on.
  void draw_on(std::vector<Stretch*> stretches, HeatRow* heat = nullptr);
  void add(const trace::Event& event);
  // Draws every thread up to `time`, which no event so far has reached.
  State advance(Time time);
  // Ends the slices that are still open.
  void finish(Time end);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] std::vector<Row> rows() const;

 private:
  Thread& thread_of(const trace::Event& event);
  void enter(const trace::Event& event);
  void instant(const trace::Event& event);
  void add_sampled(const trace::Event& event);
  void close(Thread& thread, std::uint32_t from_depth, Time time);
  void account(Thread& thread, Time until);
  void set_unrecorded(Time time, bool is_unrecorded);
  void name_polls(const trace::Event& event, Thread& thread);
  void count(std::string_view name, bool is_sampled, Time time, double value);
  Paint paint(std::string_view name, trace::SiteId site, Colour colour);

  int rank_;
  Labels::Finder& labels_;
  State state_;
  Paint unrecorded_;
  Thread* latest_ = nullptr;
  std::vector<Stretch*> stretches_;
  HeatRow* heat_ = nullptr;
};

}  // namespace hpctrace::output::html
