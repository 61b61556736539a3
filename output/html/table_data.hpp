// What the parts of the page's data are made with.
#pragma once

#include "analysis/model/overview.hpp"
#include "output/html/embedded_json.hpp"

namespace hpctrace::output::html {

// The first rows, as far as they fit, and the number of the others.
template <class Items, class Row>
Json table(const Items& items, Row row, std::size_t most_bytes = 100'000) {
  Json rows = Json::array();
  std::size_t bytes = 0;
  for (auto item = items.begin(); item != items.end() && bytes < most_bytes; ++item) {
    rows.push_back(row(*item));
    bytes += embedded(rows.back()).size();
  }
  return {{"leftOut", items.size() - rows.size()}, {"rows", rows}};
}

inline Json site_data(const analysis::Overview& overview, trace::SiteId id) {
  return id == trace::unknown_site ? Json()
                                   : Json{{"brief", overview.site(id).brief()}, {"full", overview.site(id).full()}};
}

}  // namespace hpctrace::output::html
