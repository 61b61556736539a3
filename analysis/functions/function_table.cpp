#include "analysis/functions/function_table.hpp"

#include <algorithm>
#include <ranges>

namespace hpctrace::analysis {

FunctionTable::Function& FunctionTable::function(int rank, SiteId site) {
  const auto [id, is_new] = ids_.try_emplace(site);
  if (is_new) id->second = function_of(catalog_.site(site));
  return ranks_[rank][id->second];
}

void FunctionTable::add(const Sample& sample, std::uint64_t count) {
  const Time time = sample.weight();
  if (time == Time{} || sample.path == no_path) return;
  by_path_[sample.path] += time;
  by_origin_[sample.origin] += {sample.cpu, sample.blocked, sample.run_queue, sample.cpu > Time{} ? count : 0};
  ++added_;
  bool is_innermost = true;
  const std::vector<SiteId> frames = frames_of(catalog_, sample.path);
  for (const SiteId site : std::views::reverse(frames)) {
    Function& own = function(sample.thread.rank, site);
    if (std::exchange(own.last_sample, added_) == added_) continue;
    own.row.total += time;
    own.lines[site].second += time;
    if (!std::exchange(is_innermost, false)) continue;
    own.row.time += time;
    own.row.blocked += sample.blocked;
    own.lines[site].first += time;
    own.callers[named_caller(catalog_, sample.path)] += time;
  }
}

void FunctionTable::add_counter(int rank, PathId path, std::string_view counter, std::uint64_t increase) {
  function(rank, catalog_.paths()[path].site).row.counters[std::string(counter)] += increase;
}

std::vector<FunctionRow> FunctionTable::rows() const {
  const auto weight = [](const auto& entry) { return entry.second; };
  std::vector<FunctionRow> all;
  for (const auto& [rank, functions] : ranks_) {
    for (const auto& [id, function] : functions) {
      if (function.lines.empty()) continue;
      FunctionRow& row = all.emplace_back(function.row);
      row.rank = rank;
      row.site = std::ranges::max_element(function.lines, {}, weight)->first;
      if (!function.callers.empty()) row.caller = std::ranges::max_element(function.callers, {}, weight)->first;
      for (const auto& [site, times] : function.lines) {
        if (times.first > Time{} && catalog_.site(site).line != 0) row.lines.push_back({site, times.first});
      }
      std::ranges::stable_sort(row.lines, std::greater{}, &FunctionRow::Line::time);
      row.lines.resize(std::min(row.lines.size(), FunctionRow::most_lines));
    }
  }
  return all;
}

FunctionProfile FunctionTable::finish(Workers& workers) {
  FunctionProfile result;
  result.functions = workers.gather_rows(rows());
  std::ranges::sort(result.functions, {},
                    [](const FunctionRow& row) { return std::tuple(-row.time, -row.total, row.rank, row.site); });
  for (const auto& more : workers.gather(std::exchange(by_path_, {}))) add_sums(by_path_, more);
  for (const auto& more : workers.gather(std::exchange(by_origin_, {}))) add_sums(by_origin_, more);
  result.stacks = stack_tree(by_path_, catalog_);
  result.hottest = breakdown_of(by_origin_, catalog_);
  std::erase_if(by_origin_, [](const auto& entry) { return entry.first.is_io == 0; });
  result.in_io = breakdown_of(by_origin_, catalog_);
  return result;
}

std::vector<StackNode> stack_tree(const std::map<PathId, Time>& times, const Catalog& catalog) {
  struct Branch {
    StackNode node;
    std::map<SiteId, Time> lines;
    std::map<FunctionId, std::uint32_t> children;
  };
  if (times.empty()) return {};
  std::deque<Branch> branches(1);
  for (const auto& [path, time] : times) {
    Branch* branch = &branches.front();
    branch->node.total += time;
    for (const SiteId site : frames_of(catalog, path)) {
      const auto [child, is_new] = branch->children.try_emplace(function_of(catalog.site(site)), branches.size());
      branch = is_new ? &branches.emplace_back() : &branches[child->second];
      branch->node.total += time;
      if (Time& own = branch->lines[site] += time;
          branch->node.site == unknown_site || own > branch->lines[branch->node.site])
        branch->node.site = site;
    }
    branch->node.time += time;
  }

  std::vector<StackNode> nodes;
  for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
    const Branch& branch = branches[pending.back()];
    pending.pop_back();
    const auto first = std::ssize(pending);
    for (const auto& [function, child] : branch.children) {
      branches[child].node.parent = static_cast<std::uint32_t>(nodes.size());
      pending.push_back(child);
    }
    std::ranges::sort(pending.begin() + first, pending.end(), {},
                      [&](std::uint32_t child) { return std::pair(branches[child].node.total, ~child); });
    nodes.push_back(branch.node);
  }
  return nodes;
}

}  // namespace hpctrace::analysis
