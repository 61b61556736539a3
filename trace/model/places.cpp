#include "trace/model/places.hpp"

#include <algorithm>
#include <cstdlib>

namespace hpctrace::trace {
namespace {

struct CalledFunction {
  std::set<SiteId> calls;  // The sites that call it.
  std::set<const CalledFunction*> callers;
  std::string_view folder;  // Of its source; empty if that is not known.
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
      if (site.line != 0) function.folder = std::string_view(site.file).substr(0, site.file.rfind('/') + 1);
      by_site_.push_back(&function);
      if (site.is_unnamed && function.is_users) {
        const std::string start = site.function.substr(site.function.rfind('+') + 1);
        unnamed[site.file][std::strtoull(start.c_str(), nullptr, 16)] = &function;
      }
    }
    link_calls();
    extend_known_layers();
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

  // Their helpers have other names. Unlike a kernel that they are given, those come from the same folder.
  void extend_known_layers() {
    for (PathId path = 1; path < paths_.size(); ++path) {
      CalledFunction& function = function_of(path);
      const CalledFunction& caller = function_of(paths_[path].caller);
      const auto is_known = [](const CalledFunction* one) { return (one->traits & Frame::is_layer) != 0; };
      if (is_known(&caller) && !function.folder.empty() && function.folder == caller.folder &&
          std::ranges::all_of(function.callers, is_known))
        function.traits |= Frame::is_layer;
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
    // What crosses the border before each function.
    struct Crossing {
      int calls = 0;
      int calls_back = 0;
      int users = 0;
      int entries = 0;
    };
    std::vector<Crossing> changes(functions.size() + 1);  // From the border before.
    const auto count = [&](int Crossing::* what, std::size_t from, std::size_t to) {
      if (from >= to) return;
      ++(changes[from + 1].*what);
      --(changes[to + 1].*what);
    };
    std::vector<std::size_t> last_callees(functions.size());
    for (std::size_t to = 0; to < functions.size(); ++to) {
      std::size_t first_caller = to;
      for (const SiteId call : functions[to]->calls) {
        const auto caller = positions.find(by_site_[call]);
        if (caller == positions.end()) continue;
        count(&Crossing::calls, caller->second, to);
        count(&Crossing::calls_back, to, caller->second);
        first_caller = std::min(first_caller, caller->second);
        last_callees[caller->second] = to;
      }
      count(&Crossing::entries, first_caller, to);
    }
    for (std::size_t from = 0; from < functions.size(); ++from) count(&Crossing::users, from, last_callees[from]);

    constexpr int fewest_users = 16;
    constexpr int calls_of_entry = 4;
    std::size_t border = functions.size();
    int most_calls = 0;
    Crossing here;
    for (std::size_t at = 0; at < functions.size(); ++at) {
      for (const auto what : {&Crossing::calls, &Crossing::calls_back, &Crossing::users, &Crossing::entries})
        here.*what += changes[at].*what;
      if (here.calls_back != 0 || here.users < fewest_users || here.calls < calls_of_entry * here.entries ||
          here.calls <= most_calls)
        continue;
      border = at;
      most_calls = here.calls;
    }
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
