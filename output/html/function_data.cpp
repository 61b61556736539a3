#include "output/html/page_data.hpp"
#include "output/html/table_data.hpp"

namespace hpctrace::output::html {
namespace {

using analysis::Report;

// The largest of the tree's nodes, which hang together since a caller is no smaller than its callees.
Json flame_data(const Report& report) {
  constexpr std::size_t most_nodes = 10'000;
  const std::vector<analysis::StackNode>& stacks = report.stacks;
  if (stacks.empty() || stacks.front().total == Time{}) return {};
  std::vector<Time> totals;
  for (const analysis::StackNode& node : stacks) totals.push_back(node.total);
  std::ranges::sort(totals, std::greater{});
  const Time least = totals.size() > most_nodes ? totals[most_nodes] : Time{};

  // Flat, since a recursion may be deeper than a JSON parser goes.
  Json nodes = Json::array();
  std::vector<std::size_t> numbers(stacks.size());
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    const analysis::StackNode& node = stacks[index];
    if (index > 0 && node.total <= least) continue;
    const SourceLine& line = report.site(node.site);
    numbers[index] = nodes.size();
    nodes.push_back({numbers[node.parent], index == 0 ? "all" : line.function, line.line > 0 ? line.place() : "",
                     node.total.count(), line.owner});
  }
  return {{"nodes", std::move(nodes)}, {"least", least.count()}};
}

Json functions_data(const Report& report) {
  struct Total {
    const analysis::FunctionRow* most = nullptr;
    Time time{};
    Time total{};
  };
  std::map<std::string_view, Total> by_name;
  for (const analysis::FunctionRow& row : report.functions) {
    Total& sum = by_name.try_emplace(report.site(row.site).function, Total{&row}).first->second;
    sum.time += row.time;
    sum.total += row.total;
  }
  std::vector<Total> totals;
  for (const auto& [name, sum] : by_name) totals.push_back(sum);
  std::ranges::stable_sort(totals, std::greater{}, [](const Total& sum) { return std::pair(sum.time, sum.total); });
  const auto row = [&](const Total& sum) -> Json {
    const SourceLine& line = report.site(sum.most->site);
    const std::string brief = line.line > 0 ? line.place() : fs::path(line.file).filename().string();
    return {{"name", line.function},          {"site", {{"brief", brief}, {"full", line.full()}}},
            {"time", sum.time.count()},       {"total", sum.total.count()},
            {"most", sum.most->time.count()}, {"rank", sum.most->rank}};
  };
  return table(totals, row, 300'000);
}

Json call_paths_data(const Report& report) {
  std::map<std::pair<std::string_view, PathId>, analysis::Profile::PathRow> by_path;
  for (const analysis::Profile::PathRow& row : report.call_paths) {
    const auto [entry, is_new] = by_path.try_emplace({row.name, row.path}, row);
    if (is_new) continue;
    entry->second.count += row.count;
    entry->second.time += row.time;
  }
  std::vector<analysis::Profile::PathRow> totals;
  for (const auto& [key, sum] : by_path) totals.push_back(sum);
  std::ranges::stable_sort(totals, std::greater{}, &analysis::Profile::PathRow::time);
  const auto row = [&](const analysis::Profile::PathRow& sum) -> Json {
    std::vector<std::string> path;
    for (const trace::SiteId frame : report.frames(sum.path)) {
      const SourceLine& line = report.site(frame);
      path.push_back(line.line > 0 ? line.function + " (" + line.place() + ")" : line.function);
    }
    std::ranges::reverse(path);
    return {{"name", sum.name}, {"path", path}, {"count", sum.count}, {"time", sum.time.count()}};
  };
  return table(totals, row, 400'000);
}

}  // namespace

void add_function_data(const Report& report, Json& data) {
  data["flame"] = flame_data(report);
  data["functions"] = functions_data(report);
  data["callPaths"] = call_paths_data(report);
}

}  // namespace hpctrace::output::html
