// From one process's return addresses and call paths to the trace's sites and paths.
#pragma once

#include "trace/model/catalog.hpp"
#include "trace/symbols/path_resolver.hpp"

namespace hpctrace::trace {

class SiteResolver {
 public:
  struct Resolved {
    SiteId site = unknown_site;
    PathId path = no_path;
  };

  SiteResolver(Catalog& catalog, Symbolizer& symbolizer)
      : catalog_(catalog), symbolizer_(symbolizer), paths_(catalog, symbolizer, modules_) {}

  // Takes modules and the definitions of paths, and ignores other events. They may come long before their time.
  void define(const Event& definition);
  // Takes a core::module at its time: from now on its addresses are its own, whatever lay there before.
  void load(const Event& definition);

  // Where the address says nothing, the enclosing construct's site stands in.
  Resolved resolve(std::uint64_t site, const Type& type, SiteId enclosing = unknown_site) {
    const Key key{site, type.index, enclosing};
    Recent& recent = recent_[(site ^ type.index) % recent_.size()];
    if (recent.key != key) [[unlikely]]
      recent = {key, look_up(key, type)};
    return recent.resolved;
  }

 private:
  using Key = std::tuple<std::uint64_t, std::uint32_t, SiteId>;
  struct Recent {
    Key key{};
    Resolved resolved;
  };

  Resolved look_up(const Key& key, const Type& type);
  Resolved find_path(std::uint32_t path, const Type& type, SiteId enclosing);
  SiteId find_address(std::uint64_t address, const Type& type, SiteId enclosing);
  SiteId near(SiteId site);

  Catalog& catalog_;
  Symbolizer& symbolizer_;
  std::vector<Module> modules_;  // Of two at one address, the first is loaded.
  PathResolver paths_;
  // The place of a region or task, and a wrapper that lies between it and the construct.
  std::set<std::pair<SiteId, std::string>> wrappers_;
  std::array<Recent, 251> recent_{};
  std::map<Key, Resolved> known_;
};

}  // namespace hpctrace::trace
