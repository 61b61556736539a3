#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "output/compare/compare.hpp"
#include "output/html/embedded_json.hpp"

namespace hpctrace::output {
namespace {

using namespace analysis::compare;
using Json = nlohmann::ordered_json;

// Rises when a key is added.
constexpr int comparison_schema = 1;

Json figure(std::optional<double> value) { return value ? Json(*value) : Json(); }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json changes_json(const std::vector<Change>& changes, std::size_t most = SIZE_MAX) {
  Json rows = Json::array();
  for (const Change& change : changes) {
    if (rows.size() == most) break;
    rows.push_back({{"function", change.function},
                    {"site", change.site.empty() ? "unknown" : change.site},
                    {"before", change.before},
                    {"after", change.after},
                    {"kind", name_of(change.kind)},
                    {"text", change_text(change)},
                    {"caller", text_or_null(change.caller)},
                    {"waiting", change.waiting}});
  }
  return rows;
}

Json difference_json(const Difference& difference, std::size_t most_changes) {
  constexpr std::array bases{"causes", "functions", "critical_path", "calls"};
  return {{"before", difference.before},
          {"after", difference.after},
          {"percent", 100 * difference.share()},
          {"noise_seconds", difference.noise},
          {"within_noise", !difference.is_clear()},
          {"basis", bases.at(static_cast<std::size_t>(difference.basis))},
          {"changes", changes_json(difference.changes, most_changes)}};
}

Json scaling_json(const Scaling& scaling) {
  Json json{{"kind", scaling.kind == Scaling::Kind::weak ? "weak" : "strong"},
            {"guessed", scaling.is_guessed},
            {"sizes", Json::array()},
            {"falling", scaling.falling ? Json(scaling.rows[*scaling.falling].key) : Json()},
            {"losses", changes_json(scaling.losses)}};
  for (std::size_t i = 0; i < scaling.sizes.size(); ++i) {
    const Scaling::Size& size = scaling.sizes[i];
    Json& row = json["sizes"].emplace_back(Json{{"folders", size.folders},
                                                {"ranks", size.ranks},
                                                {"threads", size.threads},
                                                {"seconds", size.seconds},
                                                {"speedup", size.speedup}});
    for (const Scaling::Row& efficiency : scaling.rows)
      row["efficiency"][efficiency.key] = figure(efficiency.values[i]);
  }
  return json;
}

Json run_json(const Run& run, std::size_t side, const std::optional<Scaling>& scaling) {
  Json efficiency = Json::object();
  for (const auto& [key, value] : run.efficiency) efficiency[key] = figure(value);
  for (std::size_t i = 0; scaling && i < scaling->sizes.size(); ++i) {
    if (std::ranges::count(scaling->sizes[i].folders, run.folder) == 0) continue;
    for (const Scaling::Row& row : scaling->rows) efficiency.emplace(row.key, figure(row.values[i]));
  }
  return {{"folder", run.folder},
          {"ranks", run.ranks},
          {"seconds", run.seconds},
          {"efficiency", efficiency},
          {"side", side},
          {"program", run.program},
          {"threads", run.threads},
          {"trace_seconds", run.trace_seconds},
          {"complete", run.has_ended && run.flaws.empty()}};
}

Json whole_json(const Comparison& comparison) {
  constexpr std::array results{"passed", "too_noisy", "failed"};
  Json json{{"schema", comparison_schema},
            {"verdict", fmt::format("{}", fmt::join(verdict_of(comparison), " "))},
            {"warnings", comparison.warnings},
            {"notes", comparison.notes},
            {"runs", Json::array()}};
  for (std::size_t side = 0; side < comparison.sides.size(); ++side) {
    for (const Run& run : comparison.sides[side].runs) json["runs"].push_back(run_json(run, side, comparison.scaling));
  }
  json.update(difference_json(comparison.overall, SIZE_MAX));
  json["gate"] = json["scaling"] = nullptr;
  if (const auto& gate = comparison.gate)
    json["gate"] = {{"percent", gate->percent}, {"result", results.at(static_cast<std::size_t>(gate->result))}};
  if (comparison.scaling) json["scaling"] = scaling_json(*comparison.scaling);
  json["history"] = Json::array();
  for (std::size_t i = 0; i < comparison.history.size(); ++i) {
    json["history"]
        .emplace_back(Json{{"from", comparison.sides[i].name}, {"to", comparison.sides[i + 1].name}})
        .update(difference_json(comparison.history[i], 10));
  }
  return json;
}

// A frame too narrow to be seen gives its time to its caller.
Json flames_json(std::vector<Flame> flames) {
  std::vector<double> widths(flames.size());
  for (std::size_t i = flames.size(); i-- > 0;) {
    widths[i] += std::max(flames[i].before, flames[i].after);
    if (i > 0) widths[flames[i].caller] += widths[i];
  }
  const auto is_seen = [&](std::size_t i) { return i == 0 || widths[i] > widths[0] / 5000; };
  for (std::size_t i = flames.size(); i-- > 0;) {
    if (is_seen(i)) continue;
    flames[flames[i].caller].before += flames[i].before;
    flames[flames[i].caller].after += flames[i].after;
  }
  Json rows = Json::array();
  std::vector<std::size_t> places(flames.size());
  for (std::size_t i = 0; i < flames.size(); ++i) {
    if (!is_seen(i)) continue;
    const Flame& flame = flames[i];
    places[i] = rows.size();
    rows.push_back({{"caller", places[flame.caller]},
                    {"name", flame.name},
                    {"site", flame.site},
                    {"before", flame.before},
                    {"after", flame.after}});
  }
  return rows;
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  // Names from the program need not be UTF-8.
  return whole_json(comparison).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string comparison_page(const Comparison& comparison) {
  // web/page.html with its styles and scripts, on either side of the data.
  constexpr std::array<std::string_view, 2> frame{
#include "page.html.inc"
  };
  Json data = whole_json(comparison);
  data["verdict"] = verdict_of(comparison);
  data["flames"] = flames_json(comparison.flames);
  data["rows"] = Json::array();
  if (comparison.scaling) {
    for (const Scaling::Row& row : comparison.scaling->rows)
      data["rows"].push_back({{"key", row.key}, {"label", row.label}, {"depth", row.depth}});
  }
  return std::string(frame[0]).append(html::embedded(data)).append(frame[1]);
}

}  // namespace hpctrace::output
