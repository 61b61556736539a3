#include "trace/model/places.hpp"

#include <algorithm>
#include <utility>

namespace hpctrace::trace {
namespace {

struct CalledFunction {
  std::set<SiteId> calls;  // The sites that call it.
  std::set<const CalledFunction*> callers;
  std::uint32_t traits = 0;
  bool has_lines = false;
  bool is_users = true;
  bool is_layer = false;
};

class WrapperSearch {
 public:
  explicit WrapperSearch(const Catalog& catalog) : paths_(catalog.paths()) {
    for (SiteId id = 0; id < catalog.site_count(); ++id) {
      const SourceLine& site = catalog.site(id);
      CalledFunction& function = functions_[{site.function, site.file}];
      function.has_lines = site.line != 0;
      function.is_users = site.owner == Owner::program && !site.file.empty();
      by_site_.push_back(&function);
    }
    link_calls();
    mark_layers();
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

  // A layer is what much of the program calls, and whatever only layers call. Code without lines cannot be looked at
  // anyway, so less will do there.
  void mark_layers() {
    for (auto& [name, function] : functions_) {
      const std::size_t many = function.has_lines ? 8 : 4;
      function.is_layer = (function.traits & Frame::is_layer) != 0 || function.callers.size() >= many;
    }
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (auto& [name, function] : functions_) {
        if (function.is_layer || function.has_lines || function.callers.empty()) continue;
        function.is_layer = std::ranges::all_of(function.callers, &CalledFunction::is_layer);
        has_grown = has_grown || function.is_layer;
      }
    }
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
