// From one process's return addresses to the trace's call sites.
#pragma once

#include "trace/model/catalog.hpp"
#include "trace/symbols/symbolizer.hpp"

namespace hpctrace::trace {

class SiteResolver {
 public:
  SiteResolver(Catalog& catalog, Symbolizer& symbolizer) : catalog_(catalog), symbolizer_(symbolizer) {}

  void add_module(const Event& definition);

  // Where the address says nothing, the enclosing construct's site stands in.
  SiteId resolve(std::uint64_t address, const Type& type, SiteId enclosing) {
    const Key key{address, type.index, enclosing};
    Recent& recent = recent_[(address ^ type.index) % recent_.size()];
    if (recent.key != key) [[unlikely]]
      recent = {key, look_up(key, type)};
    return recent.site;
  }

 private:
  using Key = std::tuple<std::uint64_t, std::uint32_t, SiteId>;
  struct Recent {
    Key key{};
    SiteId site = unknown_site;
  };

  SiteId look_up(const Key& key, const Type& type);
  SiteId find(std::uint64_t address, const Type& type, SiteId enclosing);

  Catalog& catalog_;
  Symbolizer& symbolizer_;
  std::vector<Module> modules_;
  std::array<Recent, 251> recent_{};
  std::map<Key, SiteId> known_;
};

}  // namespace hpctrace::trace
