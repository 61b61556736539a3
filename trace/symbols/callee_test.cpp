#include "trace/symbols/callee_test.hpp"

#include "core/support/text.hpp"
#include "trace/symbols/owners.hpp"

namespace hpctrace::trace {

CalleeTest callee_test(const Type& type) {
  if (type.is_openmp()) {
    return [](std::string_view name) { return starts_with_any(name, {"__kmpc_", "__tgt_", "GOMP_", "omp_"}); };
  }
  if (type.is_user_region()) {
    return [](std::string_view name) {
      return starts_with_any(name, {"hpctrace", "_ZN8hpctrace", "Tau_", "ps_", "nvtx", "roctx", "_ZN6Kokkos"});
    };
  }
  // Kokkos and CUPTI call us from deep inside.
  if (type.rules.is_named) return [](std::string_view /*name*/) { return true; };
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

}  // namespace hpctrace::trace
