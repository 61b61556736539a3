// The event types, call sites and call paths of one trace. Events refer to them by number.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "trace/model/event.hpp"
#include "trace/model/paths.hpp"
#include "trace/model/source_line.hpp"

namespace hpctrace::trace {

// A catalog's sites and paths by id, as plain data.
struct Locations {
  std::vector<SourceLine> sites;
  std::vector<Frame> paths;

  static auto members(auto& self) { return std::tie(self.sites, self.paths); }
};

// The new id of each old one.
struct Renumbering {
  std::vector<SiteId> sites;
  std::vector<PathId> paths;
};

class Catalog {
 public:
  Catalog() { add_site({}); }

  // From a schema line. Sources with the same declaration share one type, whatever id each gave it.
  // Throws Error if the line is damaged, or lacks a field of the event's declaration in core/events/.
  const Type& add_type(std::string_view line);
  const Type& add_type(const Declaration& event) { return add_type(schema_line(event)); }
  [[nodiscard]] const std::deque<Type>& types() const { return types_; }
  // Lines from which `add_type` makes the same types.
  [[nodiscard]] std::vector<std::string> type_lines() const;
  // The other end of a slice; null if the trace declares none.
  [[nodiscard]] const Type* exit_of(const Type& enter) const;

  // These two may be called from several threads.
  SiteId add_site(const SourceLine& line);
  [[nodiscard]] const SourceLine& site(SiteId id) const;
  // Gives it the next id, whatever it is: for a stored list.
  void append_site(SourceLine line);
  // Numbers those from `first` on anew, in this order.
  void replace_sites(const std::set<SourceLine>& lines, SiteId first = 1);
  [[nodiscard]] std::size_t site_count() const { return sites_.size(); }

  Paths& paths() { return paths_; }
  [[nodiscard]] const Paths& paths() const { return paths_; }
  // The user's line that made this call, past any wrappers. An OpenMP construct's site is that already.
  [[nodiscard]] SiteId place_of(const Event& event) const {
    if (event.path == no_path || event.type->is_openmp()) return event.site;
    const PathId place = paths_[event.path].place;
    return place == no_path ? event.site : paths_[place].site;
  }

  [[nodiscard]] Locations locations() const;
  // Adds another catalog's, and tells their ids here.
  Renumbering include(const Locations& other);
  // Once all paths are known, and while nobody reads: numbers sites and paths in an order that depends only on what
  // they are, and finds each path's place.
  Renumbering settle();

 private:
  std::deque<Type> types_;
  std::unordered_map<std::string, const Type*> type_by_signature_;
  std::unordered_map<std::size_t, const Type*> exit_by_kind_;

  mutable std::mutex sites_lock_;
  std::deque<SourceLine> sites_;
  std::map<SourceLine, SiteId> site_ids_;
  Paths paths_;
};

// A whole catalog as text, for a store of its own. Loading it into a new one gives every type, site and path its id
// again, and throws Error if the text is damaged.
std::string save_catalog(const Catalog& catalog, bool with_types = true);
void load_catalog(std::string_view text, Catalog& catalog);

}  // namespace hpctrace::trace
