// What the page's timeline draws, in a size that does not grow with the trace: the whole run, and a closer look at
// the worst instance of each finding.
#pragma once

#include "analysis/report/report.hpp"
#include "output/html/counter_series.hpp"
#include "output/html/row_plan.hpp"
#include "output/html/stretch.hpp"
#include "output/slices/arrows.hpp"

namespace hpctrace::output::html {

using trace::ThreadId;

class Timeline final : public SliceSink {
 public:
  struct Row {
    ThreadId thread;
    Time begin{};
    Time end{};
    std::optional<LabelId> outside{};  // What it does outside slices. Empty for a worker, which idles.
    std::string name{};
    std::optional<int> last_rank{};  // Of a group, which adds up the ranks from `thread.rank` on.
    std::int64_t threads = 1;
  };

  Timeline(const trace::Catalog& catalog, const analysis::Report& report, const analysis::Selection& selection);

  void enter(const trace::Event& event) override;
  void leave(const SliceEnd& end) override;
  void instant(const trace::Event& event) override;
  void add(const Arrow& arrow);
  void finish();

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  // The first is the whole.
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] const auto& counters() const { return counters_; }
  [[nodiscard]] bool lacks_threads() const { return lacks_threads_; }
  [[nodiscard]] bool lacks_counters() const { return lacks_counters_; }

 private:
  struct Thread {
    std::optional<RowId> row;
    std::optional<RowId> group;
    std::vector<Slice> open;
    Time accounted{};
    bool is_unrecorded = false;   // Since `accounted`, outside any slice.
    bool is_overwritten = false;  // Until its first event.
    bool has_stopped = false;
    std::optional<LabelId> outside;

    [[nodiscard]] bool is_shown() const { return row || group; }
  };
  struct Handling {
    explicit Handling(const trace::Type& type) : colour(colour_of(type)) {}
    Colour colour;
  };

  Thread* advance(ThreadId id, Time time);
  void give_rows(ThreadId id, Time time, Thread& thread);
  void make_worker(Thread& thread);
  void account(Thread& thread, Time until);
  void set_unrecorded(int rank, Time time, bool is_unrecorded);
  void name_polls(const trace::Event& event, Thread& thread);
  void add_counter(const trace::Event& event);

  Time end_;
  RowPlan plan_;
  Labels labels_;
  LabelId plain_work_;
  LabelId unrecorded_;
  std::map<int, LabelId> unseen_;  // Takes the place of plain work on ranks with calls that passed us by.
  std::vector<Row> rows_;
  std::vector<Stretch> stretches_;
  std::map<std::pair<std::string, int>, CounterSeries> counters_;  // By name and rank.
  trace::PerType<Handling> handling_;
  trace::ByThread<Thread> threads_;
  bool lacks_threads_ = false;
  bool lacks_counters_ = false;
};

}  // namespace hpctrace::output::html
