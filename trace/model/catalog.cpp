#include "trace/model/catalog.hpp"

#include <algorithm>

#include "core/support/file.hpp"
#include "trace/model/places.hpp"

namespace hpctrace::trace {

const Type& Catalog::add_type(std::string_view line) {
  const std::string signature(line.substr(std::min(line.find(' '), line.size())));
  if (const auto known = type_by_signature_.find(signature); known != type_by_signature_.end()) return *known->second;
  if (types_.size() >= UINT16_MAX) throw Error("the trace declares more event types than its format allows");
  EventType parsed = parse_event_type(line);
  check_against_declaration(parsed);
  const Type& type = types_.emplace_back(std::move(parsed), static_cast<std::uint32_t>(types_.size()));
  type_by_signature_.emplace(signature, &type);
  if (type.shape == Shape::exit) exit_by_kind_.emplace(type.rules.kind, &type);
  return type;
}

std::vector<std::string> Catalog::type_lines() const {
  std::vector<std::string> lines;
  for (const auto& [signature, type] : type_by_signature_) lines.push_back("0" + signature);
  return lines;
}

const Type* Catalog::exit_of(const Type& enter) const {
  const auto found = exit_by_kind_.find(enter.rules.kind);
  return found == exit_by_kind_.end() ? nullptr : found->second;
}

SiteId Catalog::add_site(const SourceLine& line) {
  const std::lock_guard guard(sites_lock_);
  const auto [entry, is_new] = site_ids_.try_emplace(line, static_cast<SiteId>(sites_.size()));
  if (is_new) sites_.push_back(line);
  return entry->second;
}

void Catalog::append_site(SourceLine line) {
  site_ids_.try_emplace(line, static_cast<SiteId>(sites_.size()));
  sites_.push_back(std::move(line));
}

void Catalog::replace_sites(const std::set<SourceLine>& lines, SiteId first) {
  sites_.resize(first);
  std::erase_if(site_ids_, [first](const auto& entry) { return entry.second >= first; });
  for (const SourceLine& line : lines) add_site(line);
}

const SourceLine& Catalog::site(SiteId id) const {
  const std::lock_guard guard(sites_lock_);
  return sites_[id < sites_.size() ? id : unknown_site];
}

Locations Catalog::locations() const {
  const std::lock_guard guard(sites_lock_);
  Locations all{.sites = {sites_.begin(), sites_.end()}, .paths = {}};
  for (PathId path = 0; path < paths_.size(); ++path) all.paths.push_back(paths_[path]);
  return all;
}

Renumbering Catalog::include(const Locations& other) {
  Renumbering ids{.sites = {}, .paths = {no_path}};
  for (const SourceLine& line : other.sites) ids.sites.push_back(add_site(line));
  const auto known = [](const auto& list, std::uint32_t id) { return id < list.size() ? list[id] : 0; };
  for (std::size_t path = 1; path < other.paths.size(); ++path) {
    const Frame& frame = other.paths[path];
    ids.paths.push_back(paths_.add(
        {known(ids.paths, frame.caller), known(ids.sites, frame.site), known(ids.paths, frame.place), frame.traits}));
  }
  return ids;
}

// Paths go by depth, and those through the same functions lie together, so that one label of CTF serves them all.
Renumbering Catalog::settle() {
  const Locations old = locations();
  replace_sites({old.sites.begin(), old.sites.end()});
  paths_.clear();
  Renumbering ids{.sites = {}, .paths = std::vector<PathId>(old.paths.size())};
  for (const SourceLine& line : old.sites) ids.sites.push_back(add_site(line));
  std::vector<SiteId> functions(sites_.size());  // The first site of each one's function.
  for (SiteId id = 1; id < sites_.size(); ++id)
    functions[id] = sites_[id].function == sites_[id - 1].function ? functions[id - 1] : id;

  std::vector<std::vector<PathId>> levels;
  std::vector<std::size_t> depths(old.paths.size());
  for (PathId path = 1; path < old.paths.size(); ++path) {
    const std::size_t depth = depths[path] = depths[old.paths[path].caller] + 1;
    levels.resize(std::max(levels.size(), depth));
    levels[depth - 1].push_back(path);
  }
  std::vector<PathId> chains(old.paths.size());  // The first new path through the same functions.
  for (const std::vector<PathId>& level : levels) {
    std::vector<std::tuple<std::pair<PathId, SiteId>, PathId, SiteId, PathId>> sorted;
    for (const PathId path : level) {
      const Frame& frame = old.paths[path];
      const SiteId site = ids.sites.at(frame.site);
      sorted.emplace_back(std::pair(chains[frame.caller], functions[site]), ids.paths[frame.caller], site, path);
    }
    std::ranges::sort(sorted);
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      const auto [chain, caller, site, path] = sorted[at];
      ids.paths[path] = paths_.add({.caller = caller, .site = site, .traits = old.paths[path].traits});
      const bool continues = at != 0 && std::get<0>(sorted[at - 1]) == chain;
      chains[path] = continues ? chains[std::get<3>(sorted[at - 1])] : ids.paths[path];
    }
  }
  find_places(*this);
  return ids;
}

}  // namespace hpctrace::trace
