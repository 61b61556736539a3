// Time and counts for each rank, name and call site, and what each thread is in when the trace ends.
#pragma once

#include <deque>
#include <unordered_map>

#include "analysis/model/selection.hpp"
#include "analysis/profile/durations.hpp"
#include "trace/model/by_thread.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/number_map.hpp"

namespace hpctrace::analysis {

class Profile final : public trace::EventSink {
 public:
  struct Row {
    int rank = 0;
    Source source = Source::other;
    std::string name;
    SiteId site = trace::unknown_site;
    std::uint64_t count = 0;
    Time time{};                    // With all that is nested in it.
    Durations durations{};          // Of those that are counted, each in full. Failed polls count with their mean.
    bool waits_for_device = false;  // Known only while the trace is read.

    static auto members(auto& self) {
      return std::tie(self.rank, self.source, self.name, self.site, self.count, self.time, self.durations);
    }
  };

  // The same by call path, for what has one: calls, regions, and the making of tasks, which takes no time.
  struct PathRow {
    int rank = 0;
    Source source = Source::other;
    std::string name;
    PathId path = no_path;
    std::uint64_t count = 0;
    Time time{};

    static auto members(auto& self) {
      return std::tie(self.rank, self.source, self.name, self.path, self.count, self.time);
    }
  };

  struct OpenMpCounts {
    std::uint64_t parallel_regions = 0;
    std::uint64_t implicit_tasks = 0;
    std::uint64_t explicit_tasks = 0;
  };

  struct OpenSlice {
    Row* row;
    Time since;
    std::uint32_t depth;
    PathRow* by_path;  // Null without a path.

    [[nodiscard]] PathId path() const { return by_path != nullptr ? by_path->path : no_path; }
    // The user's line that made the call, past any wrappers.
    [[nodiscard]] SiteId place(const Catalog& catalog) const {
      return by_path == nullptr || row->source == Source::openmp ? row->site : catalog.paths().place(by_path->path);
    }
  };

  struct Thread {
    std::vector<OpenSlice> slices;
    // The calls of the run of failed polls that is the last thing the thread did.
    std::vector<OpenSlice> polls;
    OpenSlice last_left{};  // With the time of its end.
    std::uint64_t poll_count = 0;
    Time last_poll{};
    bool is_worker = false;
    bool has_ended = false;

    // The mean time from one poll to the next; empty unless the thread is still polling at `end`.
    [[nodiscard]] std::optional<Time> polling_interval(Time end) const;
    // Its calls; or else its polls; or else its innermost OpenMP construct.
    [[nodiscard]] std::vector<OpenSlice> open_calls(Time end) const;
  };

  Profile() = default;
  // Counts what begins in the window, and the time that lies in it.
  explicit Profile(const Selection& selection) : window_{selection.from, selection.to, {}} {}

  void add(const Event& event) override;
  // Counts the time of the slices that are still open.
  void finish(Time end);

  [[nodiscard]] const std::deque<Row>& rows() const { return rows_; }
  [[nodiscard]] const std::deque<PathRow>& path_rows() const { return path_rows_; }
  [[nodiscard]] const ByRank<OpenMpCounts>& openmp() const { return openmp_; }
  [[nodiscard]] const ByThread<Thread>& threads() const { return threads_; }

 private:
  struct Handling {
    enum class Kind : std::uint8_t {
      none,
      enter,
      exit,
      polling,
      failed_polls,
      thread_begin,
      thread_stop,
      gap,
      task_create
    };
    explicit Handling(const trace::Type& type);
    Kind kind = Kind::none;
    bool has_one_name;
    std::uint64_t OpenMpCounts::* counter = nullptr;
    // By rank, site and variant. Not for names that the program chooses.
    NumberMap<Row*> rows;
    NumberMap<PathRow*> path_rows;  // By rank and path.
  };

  Row& row_entered(const Event& event, Handling& handling);
  Row& row(int rank, Source source, std::string_view name, SiteId site);
  PathRow* path_row(const Event& event, Handling& handling, std::string_view name);
  void end_slice(const OpenSlice& slice, Time end) const;
  void add_polls(const Event& event, Handling& handling, Thread& thread);

  Selection window_;
  trace::PerType<Handling> handling_;
  std::deque<Row> rows_;
  std::map<std::tuple<int, SiteId, Source, std::string_view>, Row*> row_index_;
  std::deque<PathRow> path_rows_;
  std::map<std::tuple<int, PathId, std::string_view>, PathRow*> path_row_index_;
  ByRank<OpenMpCounts> openmp_;
  ByThread<Thread> threads_;
};

}  // namespace hpctrace::analysis
