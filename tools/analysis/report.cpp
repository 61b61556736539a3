#include "tools/analysis/report.hpp"

#include "tools/analysis/mpi/traffic.hpp"

namespace hpctrace::analysis {

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end) {
  std::vector<OpenCall> calls;
  for (const auto& [id, thread] : profile.threads()) {
    for (const Profile::OpenSlice& slice : thread.open_calls(end)) {
      calls.push_back({id, slice.row->name, catalog.site(slice.row->site), std::max(end, slice.since) - slice.since});
    }
  }
  return calls;
}

Report make_report(trace::Trace& trace, const Selection& selection) {
  Report report;
  report.selection = selection;
  Profile profile;
  MatchedVolumes matched(report.volumes);
  Traffic traffic({&matched});
  AccessVolumes accesses(report.volumes, traffic.communicators());
  Together all(profile, traffic, accesses);
  report.condition = trace.read(all);
  selection.check_against(report.condition);
  profile.finish(report.condition.end);
  traffic.finish(report.condition);

  const trace::Catalog& catalog = trace.catalog();
  for (SiteId id = 0; id < catalog.site_count(); ++id) report.sites.push_back(catalog.site(id));
  report.profile.assign(profile.rows().begin(), profile.rows().end());
  report.openmp.insert(profile.openmp().begin(), profile.openmp().end());
  for (const int rank : report.condition.ranks) report.openmp.try_emplace(rank);
  report.open_calls = open_calls(profile, catalog, report.condition.end);
  for (const Communicator& communicator : traffic.communicators().all()) {
    report.communicators.push_back({communicator.name(), communicator.size(), communicator.is_inter()});
  }
  report.unmatched_messages = traffic.messages().unmatched();
  report.unknown_messages = traffic.messages().unknown();
  report.mismatched_collectives = traffic.collectives().mismatched();
  return report;
}

}  // namespace hpctrace::analysis
