#include "analysis/waits/activity_names.hpp"

#include "analysis/openmp/synchronisation.hpp"
#include "trace/model/construct_name.hpp"

namespace hpctrace::analysis::waits {

using Kind = Activity::Kind;

Names ActivityNames::of_call(const std::string& function, SiteId site) {
  return {activities_.add(Kind::before_call, Part::work, function, site),
          activities_.add(Kind::call, Part::mpi, function, site)};
}

Names ActivityNames::of_labelled(const Event& event) {
  const SiteId site = catalog.place_of(event);
  const std::uint64_t place = std::uint64_t{site} << 16 | event.type->index;
  Names& names = labelled_[(std::hash<std::string_view>{}(event.label) + place * 0x9e37'79b9'7f4a'7c15) >> 1];
  if (names.inside != Activities::unrecorded) return names;
  const std::string label(event.label);
  if (const auto operation = event.get_if<gpu::operation_enter>()) {
    const Kind kind = operation->kind == gpu::Operation::kernel ? Kind::device_kernel : Kind::device_copy;
    return names = {activities_.add(Kind::device_start, Part::idle, label, site),
                    activities_.add(kind, Part::work, label, site)};
  }
  const bool is_kernel = event.is(kokkos::kernel_enter);
  const Kind kind = event.type->waits_for_device ? Kind::device_wait : is_kernel ? Kind::kernel : Kind::construct;
  return names = {activities_.add(Kind::before_call, Part::work, is_kernel ? "kernel '" + label + "'" : label, site),
                  activities_.add(kind, kind == Kind::device_wait ? Part::device : Part::work, label, site)};
}

Names ActivityNames::make(const Event& event, SiteId site) {
  if (event.type->is_mpi()) return of_call(event.type->stem, site);
  const auto add = [&](Kind kind, Part part, const std::string& name) {
    return activities_.add(kind, part, name, site);
  };
  const openmp::Construct construct = openmp::construct_of(*event.type);
  if (construct == openmp::Construct::member)
    return {add(Kind::call, Part::idle, "worker_start"), add(Kind::construct, Part::work, "parallel")};
  const std::string name = trace::construct_name(event);
  const bool is_runtime = synchronises(construct) || construct == openmp::Construct::region;
  return {add(Kind::before_call, Part::work, name),
          is_runtime ? add(Kind::call, Part::openmp, name) : add(Kind::construct, Part::work, name)};
}

}  // namespace hpctrace::analysis::waits
