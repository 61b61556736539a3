#include "analysis/model/function_text.hpp"

#include <fmt/format.h>

namespace hpctrace::analysis {
namespace {

const SourceLine& site_in(std::span<const SourceLine> sites, SiteId id) {
  return sites[id < sites.size() ? id : unknown_site];
}

// glibc's own names for its functions begin with underscores.
std::string_view library_name(const SourceLine& site) {
  std::string_view name = site.function;
  for (const std::string_view prefix : {"__GI_", "__libc_", "__"}) {
    if (site.owner == Owner::system && name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

}  // namespace

std::string function_name(const FunctionTime& function, std::span<const SourceLine> sites) {
  const std::string& name = site_in(sites, function.site).function;
  if (function.caller == unknown_site) return name;
  return fmt::format("{} (called from {})", name, site_in(sites, function.caller).function);
}

std::string function_phrase(const FunctionTime& function, std::span<const SourceLine> sites) {
  const SourceLine& site = site_in(sites, function.site);
  std::string text = function_name(function, sites);
  if (site.line != 0) text += " at " + site.place();
  const bool is_blocked = 2 * function.blocked > function.time;
  if (function.callee == unknown_site) return is_blocked ? text + " (asleep or blocked)" : text;
  return fmt::format("{} ({}in {})", text, is_blocked ? "blocked " : "", library_name(site_in(sites, function.callee)));
}

}  // namespace hpctrace::analysis
