#include "trace/model/catalog.hpp"

#include "core/support/file.hpp"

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

void Catalog::replace_sites(const std::set<SourceLine>& lines) {
  sites_.clear();
  site_ids_.clear();
  add_site({});
  for (const SourceLine& line : lines) add_site(line);
}

const SourceLine& Catalog::site(SiteId id) const {
  const std::lock_guard guard(sites_lock_);
  return sites_[id < sites_.size() ? id : unknown_site];
}

}  // namespace hpctrace::trace
