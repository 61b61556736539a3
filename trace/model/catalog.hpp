// The event types and call sites of one trace. Events refer to both by number.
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
  void append_site(SourceLine line) { sites_.push_back(std::move(line)); }
  // Numbers them anew, in this order.
  void replace_sites(const std::set<SourceLine>& lines);
  [[nodiscard]] std::size_t site_count() const { return sites_.size(); }

  Paths& paths() { return paths_; }
  [[nodiscard]] const Paths& paths() const { return paths_; }

 private:
  std::deque<Type> types_;
  std::unordered_map<std::string, const Type*> type_by_signature_;
  std::unordered_map<std::size_t, const Type*> exit_by_kind_;

  mutable std::mutex sites_lock_;
  std::deque<SourceLine> sites_;
  std::map<SourceLine, SiteId> site_ids_;
  Paths paths_;
};

}  // namespace hpctrace::trace
