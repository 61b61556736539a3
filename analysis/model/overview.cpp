#include "analysis/model/overview.hpp"

#include <algorithm>

namespace hpctrace::analysis {
namespace {

template <class Names>
std::vector<SiteId> without_start(std::vector<SiteId> sites, const Names& names) {
  // A failed unwind has no file, and stays.
  const auto starts_thread = [&](SiteId id) {
    const SourceLine& site = names.site(id);
    return site.function == "_start" || (site.owner == Owner::system && !site.file.empty());
  };
  if (const auto first = std::ranges::find_if_not(sites, starts_thread); first != sites.end())
    sites.erase(sites.begin(), first);
  return sites;
}

}  // namespace

std::vector<SiteId> frames_of(const Catalog& catalog, PathId path) {
  return without_start(catalog.paths().sites(path), catalog);
}

std::vector<SourceLine> call_path(const Catalog& catalog, PathId path) {
  std::vector<SourceLine> lines;
  for (const SiteId site : frames_of(catalog, path)) lines.push_back(catalog.site(site));
  return lines;
}

void Overview::take_names(const Catalog& catalog) {
  sites.clear();
  paths.clear();
  for (SiteId id = 0; id < catalog.site_count(); ++id) sites.push_back(catalog.site(id));
  for (PathId id = 0; id < catalog.paths().size(); ++id) paths.push_back(catalog.paths()[id]);
}

std::vector<SiteId> Overview::frames(PathId path) const {
  std::vector<SiteId> found;
  for (; path != no_path && path < paths.size(); path = paths[path].caller) found.push_back(paths[path].site);
  std::ranges::reverse(found);
  return without_start(std::move(found), *this);
}

}  // namespace hpctrace::analysis
