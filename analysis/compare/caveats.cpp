#include "analysis/compare/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/support/text.hpp"

namespace hpctrace::analysis::compare {
namespace {

// Its functions and what it calls from where, or only the latter.
std::set<std::string> landmarks(const Run& run, bool with_functions) {
  std::set<std::string> found;
  for (const auto* rows : {&run.calls, &run.constructs}) {
    for (const Run::Row& row : *rows) {
      const bool is_in_any = row.name.starts_with("MPI_Init") || row.name == "MPI_Finalize" ||
                             row.name == "MPI_Comm_rank" || row.name == "MPI_Comm_size" || row.name == "MPI_Wtime";
      if (!is_in_any) found.insert((rows == &run.calls ? row.name : "construct") + " " + function_at(row.site));
    }
  }
  for (const Run::Function& function : run.functions) {
    // Those without lines are mostly of libraries that all programs use.
    const bool is_own = function.name != "main" && place_of(function.site).find(':') != std::string::npos;
    if (with_functions && is_own && function.total > 0.02 * run.seconds) found.insert(function.name);
  }
  return found;
}

// A build may have any name, so that counts only if there is nothing else to go by.
bool look_alike(const Run& one, const Run& other) {
  const bool with_functions = !one.functions.empty() && !other.functions.empty();
  const std::set<std::string> own = landmarks(one, with_functions);
  const std::set<std::string> others = landmarks(other, with_functions);
  const std::size_t fewer = std::min(own.size(), others.size());
  if (fewer == 0) return one.program == other.program;
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(own, [&](const std::string& landmark) { return others.contains(landmark); }));
  return one.program == other.program ? 5 * shared >= fewer : 2 * shared >= std::max(own.size(), others.size());
}

void add_warnings(Comparison& comparison) {
  const Run& first = comparison.sides.front().runs.front();
  for (const Side& side : comparison.sides) {
    for (const Run& run : side.runs) {
      if (!look_alike(first, run)) {
        comparison.warnings.push_back(
            fmt::format("{} ({}) and {} ({}) look like different programs: they share few functions and calls.",
                        first.folder, first.program, run.folder, run.program));
      }
      if (!run.has_ended || !run.flaws.empty()) {
        comparison.warnings.push_back(fmt::format("{} is incomplete: {}", run.folder,
                                                  run.flaws.empty() ? "its job did not end." : run.flaws.front()));
      }
      if (run.ranks != side.runs.front().ranks)
        comparison.warnings.push_back(fmt::format("{} has other ranks than the rest of its side.", run.folder));
    }
  }
}

void note_settings(const Run& before, const Run& after, std::vector<std::string>& notes) {
  // An older report has none.
  if (before.settings.empty() || after.settings.empty()) return;
  std::set<std::string> keys;
  for (const Run* run : {&before, &after}) {
    for (const auto& [key, value] : run->settings) keys.insert(key);
  }
  for (const std::string& key : keys) {
    const auto value = [&](const Run& run) { return run.settings.contains(key) ? run.settings.at(key) : "not set"; };
    if (value(before) != value(after))
      notes.push_back(fmt::format("{} differs: {}, then {}.", key, value(before), value(after)));
  }
}

}  // namespace

void add_caveats(Comparison& comparison) {
  add_warnings(comparison);
  std::vector<std::string>& notes = comparison.notes;
  const Side& before = comparison.sides.front();
  const Side& after = comparison.sides.back();
  const Run& first = before.runs.front();
  const Run& last = after.runs.front();
  note_settings(first, last, notes);
  // A loop's first or last step may be taken for set-up.
  if (first.step_count > 0 && last.step_count > 0 &&
      std::max(first.step_count, last.step_count) > std::min(first.step_count, last.step_count) + 2)
    notes.push_back(fmt::format("The main loop has {} steps, then {}.", first.step_count, last.step_count));

  const auto outside = [](const Run& run) { return std::max(run.trace_seconds - run.seconds, 0.0); };
  const auto [less, more] = std::minmax({before.mean(outside), after.mean(outside)});
  if (more > 2 * less && more - less > std::max(0.3, 0.05 * before.seconds())) {
    notes.push_back(fmt::format("Start-up and shut-down, which are not compared, take {}, then {}.",
                                format_seconds(before.mean(outside)), format_seconds(after.mean(outside))));
  }

  const auto first_with = [&](const auto& test) -> const Run* {
    for (const Side* side : {&before, &after}) {
      if (const auto found = std::ranges::find_if(side->runs, test); found != side->runs.end()) return &*found;
    }
    return nullptr;
  };
  if (const Run* run = first_with([](const Run& one) { return one.functions.empty(); })) {
    notes.push_back(
        fmt::format("{} has no samples, so the parts are {} and not functions.", run->folder,
                    comparison.overall.basis == Basis::critical_path ? "those of the critical path" : "calls"));
  }
  if (const Run* run = first_with([](const Run& one) { return one.is_summary; }))
    notes.push_back(
        fmt::format("{} is a summary, so waiting counts where it happens and not at its cause.", run->folder));
}

}  // namespace hpctrace::analysis::compare
