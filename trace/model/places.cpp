#include "trace/model/places.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace hpctrace::trace {
namespace {

struct CalledFunction {
  std::set<SiteId> calls;  // The sites that call it.
  std::set<const CalledFunction*> callers;
  std::uint32_t traits = 0;
  bool is_users = true;
  bool is_layer = false;
};

using ByAddress = std::map<std::uint64_t, CalledFunction*>;

class WrapperSearch {
 public:
  explicit WrapperSearch(const Catalog& catalog) : paths_(catalog.paths()) {
    std::map<std::string_view, ByAddress> unnamed;
    for (SiteId id = 0; id < catalog.site_count(); ++id) {
      const SourceLine& site = catalog.site(id);
      CalledFunction& function = functions_[{site.function, site.file}];
      function.is_users = site.owner == Owner::program && !site.file.empty();
      by_site_.push_back(&function);
      if (site.is_unnamed && function.is_users) {
        const std::string start = site.function.substr(site.function.rfind('+') + 1);
        unnamed[site.file][std::strtoull(start.c_str(), nullptr, 16)] = &function;
      }
    }
    link_calls();
    constexpr std::size_t many_callers = 8;
    for (auto& [name, function] : functions_)
      function.is_layer = (function.traits & Frame::is_layer) != 0 || function.callers.size() >= many_callers;
    for (const auto& [binary, functions] : unnamed) mark_linked_library(functions);
  }

  [[nodiscard]] PathId place_of(PathId path) const {
    PathId place = no_path;  // The outermost frame so far that may be one.
    // A function that holds a parallel loop is short only because the loop was moved out of it.
    bool holds_work = (paths_[path].traits & Frame::ends_construct) != 0;
    for (PathId at = path; at != no_path; at = paths_[at].caller) {
      const CalledFunction& function = function_of(at);
      if (!function.is_users) continue;
      place = at;
      const bool may_wrap = !holds_work || (function.traits & Frame::takes_code) != 0;
      if (!function.is_layer && !(may_wrap && is_shared_stub(at))) break;
      holds_work = false;
    }
    return place == path ? no_path : place;
  }

 private:
  [[nodiscard]] CalledFunction& function_of(PathId path) const { return *by_site_.at(paths_[path].site); }

  void link_calls() {
    std::vector<bool> is_called(paths_.size());
    for (auto path = static_cast<PathId>(paths_.size() - 1); path != no_path; --path) {
      const Frame frame = paths_[path];
      if (!is_called[path] && (frame.traits & (Frame::ends_call | Frame::ends_construct)) == 0) continue;
      is_called[frame.caller] = true;
      CalledFunction& function = function_of(path);
      function.traits |= frame.traits;
      const CalledFunction& caller = function_of(frame.caller);
      if (&caller == &function || !caller.is_users) continue;
      function.calls.insert(paths_[frame.caller].site);
      function.callers.insert(&caller);
    }
  }

  // In a stripped binary, only its place tells a layer that was linked statically, such as NWChem's Global Arrays. The
  // linker puts it after its users, it never calls back, and many of their lines call few of its functions.
  void mark_linked_library(const ByAddress& by_address) {
    std::vector<CalledFunction*> functions;
    std::map<const CalledFunction*, std::size_t> positions;
    for (const auto& [address, function] : by_address) {
      positions[function] = functions.size();
      functions.push_back(function);
    }
    std::vector<std::pair<std::size_t, std::size_t>> calls;  // The positions of caller and callee.
    // For the border before each function: by how many calls it differs from the border before.
    std::vector<std::ptrdiff_t> forward(functions.size() + 1);
    std::vector<std::ptrdiff_t> backward(functions.size() + 1);
    for (std::size_t to = 0; to < functions.size(); ++to) {
      for (const SiteId call : functions[to]->calls) {
        const auto caller = positions.find(by_site_[call]);
        if (caller == positions.end()) continue;
        const std::size_t from = calls.emplace_back(caller->second, to).first;
        ++(from < to ? forward : backward)[std::min(from, to) + 1];
        --(from < to ? forward : backward)[std::max(from, to) + 1];
      }
    }
    std::partial_sum(forward.begin(), forward.end(), forward.begin());
    std::partial_sum(backward.begin(), backward.end(), backward.begin());
    std::size_t border = 0;
    for (std::size_t at = 0; at < functions.size(); ++at) {
      if (backward[at] == 0 && forward[at] > forward[border]) border = at;
    }
    std::set<std::size_t> users;
    std::set<std::size_t> entries;
    for (const auto& [from, to] : calls) {
      if (from >= border || to < border) continue;
      users.insert(from);
      entries.insert(to);
    }
    constexpr std::size_t fewest_users = 16;
    constexpr std::size_t calls_of_entry = 4;
    if (users.size() < fewest_users || std::cmp_less(forward[border], calls_of_entry * entries.size())) return;
    for (std::size_t at = border; at < functions.size(); ++at) functions[at]->is_layer = true;
  }

  // Whether it is short, and it or a short function that calls it is called from several lines.
  [[nodiscard]] bool is_shared_stub(PathId path) const {
    for (; path != no_path; path = paths_[path].caller) {
      const CalledFunction& function = function_of(path);
      if ((function.traits & (Frame::is_short | Frame::takes_code)) == 0) return false;
      if (function.calls.size() > 1) return true;
    }
    return false;
  }

  const Paths& paths_;
  std::map<std::pair<std::string_view, std::string_view>, CalledFunction> functions_;
  std::vector<CalledFunction*> by_site_;
};

}  // namespace

void find_places(Catalog& catalog) {
  const WrapperSearch search(catalog);
  Paths& paths = catalog.paths();
  for (PathId path = 1; path < paths.size(); ++path) {
    if ((paths[path].traits & (Frame::ends_call | Frame::ends_construct)) != 0)
      paths.set_place(path, search.place_of(path));
  }
}

}  // namespace hpctrace::trace
