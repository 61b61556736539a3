#include "analysis/compare/changes.hpp"

#include <algorithm>
#include <set>

namespace hpctrace::analysis::compare {
namespace {

using Kind = Change::Kind;

bool all_runs(const Side& before, const Side& after, const auto& test) {
  return std::ranges::all_of(before.runs, test) && std::ranges::all_of(after.runs, test);
}

bool is_mpi_call(const std::string& name) { return name.starts_with("MPI_"); }

// These lie outside the time that is analysed.
bool is_start_or_end(const std::string& name) { return name.starts_with("MPI_Init") || name == "MPI_Finalize"; }

// What is known of the functions of both sides.
class Functions {
 public:
  Functions(const Side& before, const Side& after) {
    std::array<std::map<std::pair<std::string, int>, double>, 2> totals;
    for (std::size_t end = 0; end < 2; ++end) {
      const Side& side = end == 0 ? before : after;
      for (const Run& run : side.runs) {
        for (const Run::Function& function : run.functions) {
          names_.at(end).insert(function.name);
          totals.at(end)[{function.name, function.rank}] += function.total / static_cast<double>(side.runs.size());
          totals.at(1 - end)[{function.name, function.rank}];
        }
      }
    }
    // A rank's time in a function moves by this much through sampling alone.
    const double least = 0.02 * std::max(before.seconds(), after.seconds());
    for (const auto& [key, earlier] : totals[0]) {
      const double later = totals[1].at(key);
      if (std::abs(later - earlier) > std::max(0.1 * std::min(earlier, later), least)) changed_.insert(key.first);
    }
  }

  // One without a name is known by its address, which holds only within a build.
  [[nodiscard]] std::string matched(const std::string& name) const {
    const std::size_t offset = name.rfind("+0x");
    const bool is_on_both = names_[0].contains(name) && names_[1].contains(name);
    return offset == std::string::npos || is_on_both ? name : "unnamed code in " + name.substr(0, offset);
  }
  [[nodiscard]] bool has_changed(const std::string& name) const { return changed_.contains(name); }

 private:
  std::array<std::set<std::string>, 2> names_;
  std::set<std::string> changed_;
};

class Parts {
 public:
  Parts(const Side& before, const Side& after, Basis basis) : basis_(basis), functions_(before, after) {
    // Waiting for a core stretches all functions. What both sides have of that is no change.
    const auto stretch = [](const Run& run) {
      return run.work / std::max(run.work - run.without_core, run.work / 100);
    };
    if (all_runs(before, after, [](const Run& run) { return run.work > 0; }))
      stretch_ = std::min(before.mean(stretch), after.mean(stretch));
    for (end_ = 0; end_ < 2; ++end_) {
      const Side& side = end_ == 0 ? before : after;
      for (const Run& run : side.runs) add_run(run, 1 / static_cast<double>(side.runs.size()));
    }
  }

  [[nodiscard]] std::vector<Change> changes() const {
    std::vector<Change> changes;
    for (const auto& [key, part] : parts_) {
      const auto& [kind, text, function] = key;
      if (part.seconds[0] == 0 && part.seconds[1] == 0) continue;
      changes.push_back(
          {kind, function, part.site(), text, part.seconds[0], part.seconds[1], part.waiting[1] - part.waiting[0]});
    }
    sort_changes(changes);
    return changes;
  }

 private:
  struct Part {
    std::array<double, 2> seconds{};
    std::array<double, 2> waiting{};
    // By the function that each site lies in.
    std::map<std::string, std::array<double, 2>> by_function;
    std::map<std::string, std::array<std::map<std::string, double>, 2>> sites;

    // In the function where it changed most, and as the later build has it.
    [[nodiscard]] std::string site() const {
      if (by_function.empty()) return {};
      const auto most = std::ranges::max_element(
          by_function, {}, [](const auto& entry) { return std::abs(entry.second[1] - entry.second[0]); });
      const auto& [earlier, later] = sites.at(most->first);
      const bool is_gone = later.empty() || most->second[1] < most->second[0] / 4;
      // Lines that are the same on both sides tell which of them changed.
      const auto weight = [&](const auto& entry) {
        const auto& other = is_gone ? later : earlier;
        const auto same = other.find(entry.first);
        return std::abs(entry.second - (same != other.end() ? same->second : 0));
      };
      return std::ranges::max_element(is_gone ? earlier : later, {}, weight)->first;
    }
  };

  // `seconds` is thread time.
  void add(Kind kind, const std::string& text, const std::string& function, const std::string& site, double seconds,
           bool is_waiting = false) {
    if (seconds <= 0) return;
    Part& part = parts_[{kind, text, function}];
    part.seconds.at(end_) += weight_ * seconds;
    if (is_waiting) part.waiting.at(end_) += weight_ * seconds;
    if (site.empty()) return;
    const std::string around = function_at(site);
    part.by_function[around].at(end_) += weight_ * seconds;
    part.sites[around].at(end_)[site] += weight_ * seconds;
  }
  void add_other(const std::string& text, double seconds, bool is_waiting = false) {
    add(Kind::other, text, "(" + text + ")", "", seconds, is_waiting);
  }
  void add_function(const Run::Function& function, double seconds, bool is_waiting) {
    const std::string name = functions_.matched(function.name);
    add(Kind::function, name, name, function.site, seconds, is_waiting);
  }

  void add_run(const Run& run, double weight) {
    if (basis_ == Basis::critical_path) {
      weight_ = weight;
      return add_rows(run.critical_path, run.seconds, "off the critical path",
                      [this](const Run::Row& line, double seconds) { add_activity(line, seconds, false); });
    }
    weight_ = weight / run.threads;
    add_work(run);
    add_calls(run);
    add_other("not recorded", run.unrecorded);
    if (basis_ == Basis::causes) {
      add_other("OpenMP runtime", run.openmp);
      return add_rows(run.causes, run.mpi_wait + run.openmp_wait + run.device_wait + run.idle,
                      "other waiting and idling",
                      [this](const Run::Row& cause, double seconds) { add_activity(cause, seconds, true); });
    }
    add_other("idle threads", run.idle);
    if (run.device_wait > 0) add_other("waiting for a device", run.device_wait);
    std::vector<Run::Row> meetings;
    std::ranges::copy_if(run.constructs, back_inserter(meetings), [](const Run::Row& row) {
      return row.name.ends_with("barrier") || row.name.ends_with("wait");
    });
    add_rows(meetings, run.openmp + run.openmp_wait, "OpenMP runtime", [this](const Run::Row& row, double seconds) {
      const std::string function = function_at(row.site);
      const std::string what = row.name.ends_with("barrier") ? "barrier" : row.name;
      add(Kind::wait, "waiting at the " + what + " in " + function, function, row.site, seconds);
    });
  }

  // Fits the rows into `whole`, and gives the rest a name.
  void add_rows(const std::vector<Run::Row>& rows, double whole, const std::string& rest, const auto& add_row) {
    double sum = 0;
    for (const Run::Row& row : rows) sum += row.seconds;
    for (const Run::Row& row : rows) add_row(row, sum > whole ? row.seconds * whole / sum : row.seconds);
    if (whole - sum > 1e-9) add_other(rest, whole - sum);
  }

  void add_work(const Run& run) {
    if (basis_ == Basis::calls) return add_other("your code", run.work);
    double sampled = 0;
    for (const Run::Function& function : run.functions) sampled += function.seconds;
    const double on_core = std::max(run.work - run.without_core, 0.0);
    const double known = std::min(std::min(sampled, on_core) * stretch_, run.work);
    for (const Run::Function& function : run.functions)
      add_function(function, function.seconds * known / sampled, false);
    const double unknown = std::min(std::max(on_core - sampled, 0.0) * stretch_, run.work - known);
    add_other("work that no sample shows", unknown);
    if (run.work - known - unknown > 1e-9) add_other("waiting for a core", run.work - known - unknown);
  }

  void add_calls(const Run& run) {
    std::map<std::string, std::array<double, 2>> by_name;  // In all, and waiting.
    std::vector<Run::Row> calls;
    for (const Run::Row& call : run.calls) {
      if (!is_mpi_call(call.name) || is_start_or_end(call.name) || call.seconds <= 0) continue;
      by_name[call.name][0] += call.seconds;
      calls.push_back(call);
    }
    const bool has_waits = basis_ != Basis::causes;
    for (const Run::Row& wait : run.waits) by_name[wait.name][1] += has_waits ? 0 : wait.seconds;
    for (Run::Row& call : calls) call.seconds *= std::max(1 - by_name[call.name][1] / by_name[call.name][0], 0.0);
    add_rows(
        calls, run.mpi + (has_waits ? run.mpi_wait : 0), "other time in MPI",
        [this](const Run::Row& call, double seconds) { add(Kind::call, call.name, call.name, call.site, seconds); });
  }

  // A function answers for the waiting that it causes if its own time has changed too. Otherwise the waiting has
  // changed with how the work is shared, and the place is to blame.
  void add_activity(const Run::Row& row, double seconds, bool is_waiting) {
    if (row.activity == "not recorded") return add_other(row.activity, seconds, is_waiting);
    if (row.activity.starts_with("runtime: "))
      return add(Kind::other, "OpenMP runtime", "(OpenMP runtime)", row.site, seconds, is_waiting);
    if (row.activity.starts_with("inside ")) return add(Kind::call, row.name, row.name, row.site, seconds, is_waiting);
    double left = seconds;
    for (const Run::Function& function : row.functions) {
      if (!is_waiting || !functions_.has_changed(function.name) || row.seconds <= 0) continue;
      const double share = std::min(function.seconds * seconds / row.seconds, left);
      add_function(function, share, true);
      left -= share;
    }
    // A loop keeps its name when its schedule changes, and GCC's static loops show as their region.
    const bool is_loop = !row.activity.starts_with("code ") && !row.activity.ends_with('\'') &&
                         (row.name.ends_with("loop") || row.name == "parallel");
    const std::string function = function_at(row.site);
    const std::string text =
        "the " + (is_loop ? "parallel loop" : row.activity) + (function.empty() ? "" : " in ") + function;
    add(is_waiting ? Kind::wait : Kind::code, is_waiting ? "waiting for " + text : text, function, row.site, left);
  }

  Basis basis_;
  Functions functions_;
  double stretch_ = 1;
  // Of the run that is being added: its side, and what a second of it counts for.
  std::size_t end_ = 0;
  double weight_ = 1;
  std::map<std::tuple<Kind, std::string, std::string>, Part> parts_;
};

}  // namespace

Basis basis_of(const Side& before, const Side& after) {
  const bool has_path = all_runs(before, after, [](const Run& run) { return !run.critical_path.empty(); });
  if (all_runs(before, after, [](const Run& run) { return !run.functions.empty(); }))
    return has_path ? Basis::causes : Basis::functions;
  return has_path ? Basis::critical_path : Basis::calls;
}

std::vector<Change> changes_between(const Side& before, const Side& after, Basis basis) {
  return Parts(before, after, basis).changes();
}

void sort_changes(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, std::greater(), [](const Change& one) { return std::abs(one.difference()); });
}

}  // namespace hpctrace::analysis::compare
