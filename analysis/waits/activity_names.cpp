#include "analysis/waits/activity_names.hpp"

#include "analysis/openmp/synchronisation.hpp"
#include "trace/model/construct_name.hpp"

namespace hpctrace::analysis::waits {

using Kind = Activity::Kind;

Names ActivityNames::of_call(const std::string& function, SiteId site) {
  return {activities_.add(Kind::before_call, Part::work, function, site),
          activities_.add(Kind::call, Part::mpi, function, site)};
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
