#include "trace/symbols/site_resolver.hpp"

#include <filesystem>

#include "core/support/text.hpp"

namespace hpctrace::trace {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

// An address in one of these is not the program's: its code ended in a tail call, or the runtime acted by itself.
bool is_runtime(const Module& module) {
  return starts_with_any(std::filesystem::path(module.path).filename().native(),
                         {"libomp", "libiomp", "libgomp", "libhpctrace"});
}

// Whether a function of this name could have caused such an event.
CalleeTest callee_test(const Type& type) {
  if (type.is_openmp()) {
    return [](std::string_view name) { return starts_with_any(name, {"__kmpc_", "__tgt_", "GOMP_", "omp_"}); };
  }
  if (type.rules.is_user_region) {
    return [](std::string_view name) { return starts_with_any(name, {"hpctrace", "_ZN8hpctrace", "Tau_", "ps_"}); };
  }
  const bool names_function = type.shape == Shape::enter;
  std::string wanted = names_function ? lower_case(type.stem) : "mpi_";
  if (wanted.ends_with("_c")) wanted.resize(wanted.size() - 2);
  return [wanted, names_function, is_mpi = type.is_mpi()](std::string_view symbol) {
    std::string name = lower_case(symbol);
    if (is_mpi && name.starts_with("pmpi")) name.erase(0, 1);
    if (!name.starts_with(wanted)) return false;
    const std::string_view rest = std::string_view(name).substr(wanted.size());
    return !names_function || rest.empty() || rest == "_" || rest == "_c" || rest.starts_with("_f08");
  };
}

}  // namespace

void SiteResolver::add_module(const Event& definition) {
  const auto [bias, begin, end, path, build_id] = definition.as<core::module>();
  const Module module{std::string(path), std::string(build_id), bias, begin, end};
  if (std::ranges::find(modules_, module) == modules_.end()) modules_.push_back(module);
}

SiteId SiteResolver::look_up(const Key& key, const Type& type) {
  const auto [entry, is_new] = known_.try_emplace(key);
  if (is_new) entry->second = find(std::get<0>(key), type, std::get<2>(key));
  return entry->second;
}

SiteId SiteResolver::find(std::uint64_t address, const Type& type, SiteId enclosing) {
  if (address == 0) return type.rules.is_user_region ? unknown_site : enclosing;
  const auto module =
      std::ranges::find_if(modules_, [address](const Module& m) { return address >= m.begin && address < m.end; });
  if (module == modules_.end()) return catalog_.add_site(SourceLine::of_address(address, "unknown code"));
  if (is_runtime(*module) && enclosing != unknown_site) {
    SourceLine line = catalog_.site(enclosing);
    line.is_approximate = true;
    return catalog_.add_site(line);
  }
  return catalog_.add_site(symbolizer_.find_call(modules_, *module, address, callee_test(type)));
}

}  // namespace hpctrace::trace
