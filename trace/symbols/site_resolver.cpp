#include "trace/symbols/site_resolver.hpp"

#include <algorithm>

#include "trace/symbols/callee_test.hpp"
#include "trace/symbols/owners.hpp"

namespace hpctrace::trace {
namespace {

Module module_defined_by(const Event& definition) {
  const auto [bias, begin, end, path, build_id] = definition.as<core::module>();
  return {std::string(path), std::string(build_id), bias, begin, end};
}

}  // namespace

void SiteResolver::define(const Event& definition) {
  if (!definition.is(core::module)) return paths_.define(definition);
  const Module module = module_defined_by(definition);
  if (std::ranges::find(modules_, module) == modules_.end()) modules_.push_back(module);
}

void SiteResolver::load(const Event& definition) {
  define(definition);
  const Module module = module_defined_by(definition);
  const auto own = std::ranges::find(modules_, module);
  const auto earlier = std::find_if(
      modules_.begin(), own, [&](const Module& other) { return other.begin < module.end && module.begin < other.end; });
  if (earlier == own) return;
  std::rotate(earlier, own, own + 1);
  recent_ = {};
  known_.clear();
}

SiteResolver::Resolved SiteResolver::look_up(const Key& key, const Type& type) {
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const auto [site, type_index, enclosing] = key;
  const std::uint32_t path = stacks::path_in(site);
  return known_[key] = path != 0 ? find_path(path, type, enclosing) : Resolved{find_address(site, type, enclosing)};
}

SiteResolver::Resolved SiteResolver::find_path(std::uint32_t path, const Type& type, SiteId enclosing) {
  const Paths& all = catalog_.paths();
  const PathId found = paths_.resolve(path, type);
  const Frame innermost = all[found];
  if (type.source == Source::sampling) return {innermost.site, found};
  // The call came from inside Kokkos, NVTX, ROCTx or CUDA.
  if (type.rules.is_named) return {all.place(found), type.is_user_region() ? no_path : found};
  if (paths_.lacks_innermost_frame(path)) return {near(enclosing != unknown_site ? enclosing : innermost.site), found};
  if (!type.is_openmp()) return {innermost.site, found};
  const SiteId place = all.place(found);
  for (PathId at = found; innermost.place != no_path && at > innermost.place; at = all[at].caller)
    wrappers_.emplace(place, catalog_.site(all[at].site).function);
  return {place, found};
}

SiteId SiteResolver::find_address(std::uint64_t address, const Type& type, SiteId enclosing) {
  const bool is_sample = type.source == Source::sampling;
  if (address == 0) return type.rules.is_named || is_sample ? unknown_site : enclosing;
  const auto module =
      std::ranges::find_if(modules_, [address](const Module& m) { return address >= m.begin && address < m.end; });
  if (module == modules_.end()) return catalog_.add_site(SourceLine::of_address(address, "unknown code"));
  address -= module->bias;
  if (is_sample) return catalog_.add_site(symbolizer_.frames_at(*module, address).back().line);

  // Then the program's code ended in a tail call, or the runtime acted by itself.
  const Owner owner = owner_of_library(module->path);
  if ((owner == Owner::openmp || owner == Owner::tracer) && enclosing != unknown_site) return near(enclosing);
  CodeFrame frame = symbolizer_.find_call(modules_, *module, address, callee_test(type)).back();
  if (frame.line.function.empty()) frame.line.function = catalog_.site(enclosing).function;
  // A template's loop and barriers belong where its region does.
  if (const auto next = wrappers_.lower_bound({enclosing, ""});
      type.is_openmp() && next != wrappers_.end() && next->first == enclosing &&
      (wrappers_.contains({enclosing, frame.line.function}) || (frame.traits & Frame::is_layer) != 0 ||
       frame.line.owner != Owner::program))
    return enclosing;
  return catalog_.add_site(frame.line);
}

SiteId SiteResolver::near(SiteId site) {
  if (site == unknown_site) return site;
  SourceLine line = catalog_.site(site);
  line.is_approximate = true;
  return catalog_.add_site(line);
}

}  // namespace hpctrace::trace
