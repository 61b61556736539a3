#include <fmt/format.h>

#include "output/compare/compare.hpp"
#include "output/text/table.hpp"

namespace hpctrace::output {
namespace {

using namespace analysis::compare;

std::string signed_seconds(double seconds) { return (seconds < 0 ? "-" : "+") + compared_time(std::abs(seconds)); }

// The rows that are left out come together in one, so that the columns still add up.
std::string change_table(std::vector<std::string> headings, const std::vector<Change>& changes, std::size_t most) {
  double largest = 0;
  bool has_waiting = false;
  for (const Change& change : changes) largest = std::max(largest, std::abs(change.difference()));
  std::size_t shown = 0;
  for (; shown < std::min(most, changes.size()); ++shown) {
    if (most != SIZE_MAX && std::abs(changes[shown].difference()) < largest / 50) break;
    has_waiting = has_waiting || std::abs(changes[shown].waiting) > largest / 50;
  }
  if (has_waiting) headings.emplace_back(">of which waiting");
  headings.emplace_back("Site");
  Table table(std::move(headings));
  const auto add = [&](const Change& change) {
    std::vector<std::string> cells{change_text(change), compared_time(change.before), compared_time(change.after),
                                   signed_seconds(change.difference())};
    if (has_waiting) cells.push_back(change.waiting != 0 ? signed_seconds(change.waiting) : "");
    const std::string place = place_of(change.site);
    const bool names_function = change.kind == Change::Kind::call && !place.empty();
    cells.push_back(names_function ? fmt::format("{} ({})", place, function_at(change.site)) : place);
    table.add(std::move(cells));
  };
  Change rest;
  Change all;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (i < shown) add(changes[i]);
    for (Change* sum : {&all, i < shown ? nullptr : &rest}) {
      if (sum == nullptr) continue;
      sum->before += changes[i].before;
      sum->after += changes[i].after;
    }
  }
  rest.text = fmt::format("{} more; --all lists them", changes.size() - shown);
  all.text = "In all";
  if (shown < changes.size()) add(rest);
  add(all);
  return table.text();
}

std::string scaling_table(const Scaling& scaling) {
  std::vector<std::string> headings{"Threads"};
  std::array<std::vector<std::string>, 3> rows{{{"Ranks"}, {"Time"}, {"Speed-up"}}};
  for (const Scaling::Size& size : scaling.sizes) {
    headings.push_back(fmt::format(">{:g}", size.threads));
    rows[0].push_back(std::to_string(size.ranks));
    rows[1].push_back(compared_time(size.seconds));
    rows[2].push_back(fmt::format("{:.2f}", size.speedup));
  }
  Table table(std::move(headings));
  for (std::vector<std::string>& row : rows) table.add(std::move(row));
  for (const Scaling::Row& row : scaling.rows) {
    std::vector<std::string> cells{std::string(2 * static_cast<std::size_t>(row.depth), ' ') + row.label};
    for (const auto& value : row.values) cells.push_back(value ? fmt::format("{:.0f}%", 100 * *value) : "unknown");
    table.add(std::move(cells));
  }
  return table.text();
}

std::string history_table(const Comparison& comparison) {
  Table table({"Run", ">Time", ">Change", "Largest part"});
  table.add({comparison.sides.front().name, compared_time(comparison.overall.before), "", ""});
  for (std::size_t i = 0; i < comparison.history.size(); ++i) {
    const Difference& step = comparison.history[i];
    const Change& top = step.changes.front();
    table.add({comparison.sides[i + 1].name, compared_time(step.after), fmt::format("{:+.1f}%", 100 * step.share()),
               step.is_clear() ? signed_seconds(top.difference()) + " in " + change_text(top) : "within noise"});
  }
  return table.text();
}

}  // namespace

std::string comparison_text(const Comparison& comparison, bool has_all_rows) {
  const std::size_t most = has_all_rows ? SIZE_MAX : 8;
  std::string text = paragraph(verdict_of(comparison)) + paragraph(comparison.warnings);
  text.pop_back();
  if (!comparison.history.empty()) text += history_table(comparison);
  if (const auto& scaling = comparison.scaling) {
    const std::string title = fmt::format("What does not scale to {:g}", scaling->sizes.back().threads);
    text += scaling_table(*scaling) + change_table({title, ">Ideal", ">Actual", ">Lost"}, scaling->losses, most);
  } else {
    text += change_table({"Part of the run time", ">Before", ">After", ">Change"}, comparison.overall.changes, most);
  }
  if (!comparison.notes.empty()) {
    text += "\n" + paragraph(comparison.notes);
    text.pop_back();
  }
  return text;
}

}  // namespace hpctrace::output
