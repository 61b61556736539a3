#include "tools/analysis/report.hpp"

#include "tools/analysis/findings.hpp"
#include "tools/analysis/mpi/traffic.hpp"
#include "tools/analysis/tracer_cost.hpp"
#include "tools/analysis/waits/diagnose.hpp"
#include "tools/analysis/waits/mpi_stalls.hpp"

namespace hpctrace::analysis {
namespace {

// Spares the MPI analyses the events that mean nothing to them.
struct WithoutOpenMp {
  Traffic& traffic;
  AccessVolumes& accesses;

  void add(const Event& event) const {
    if (event.type->is_openmp()) return;
    traffic.add(event);
    accesses.add(event);
  }
};

Report profile_report(const trace::Trace& trace, trace::Condition condition, const Selection& selection,
                      Profile& profile) {
  selection.check_against(condition);
  profile.finish(condition.end);
  Report report;
  report.condition = std::move(condition);
  report.selection = selection;
  const trace::Catalog& catalog = trace.catalog();
  for (SiteId id = 0; id < catalog.site_count(); ++id) report.sites.push_back(catalog.site(id));
  std::ranges::copy_if(profile.rows(), std::back_inserter(report.profile), [&](const Profile::Row& row) {
    return selection.has_rank(row.rank) && (row.count > 0 || row.time > Time{});
  });
  for (const int rank : report.condition.ranks) {
    const Profile::OpenMpCounts* counts = profile.openmp().find(rank);
    if (selection.has_rank(rank)) report.openmp[rank] = counts != nullptr ? *counts : Profile::OpenMpCounts{};
  }
  report.open_calls = open_calls(profile, catalog, report.condition.end);
  return report;
}

void add_traffic(const Traffic& traffic, Report& report) {
  for (const Communicator& communicator : traffic.communicators().all()) {
    report.communicators.push_back({communicator.name(), communicator.size(), communicator.is_inter()});
  }
  report.unmatched_messages = traffic.messages().unmatched();
  report.unknown_messages = traffic.messages().unknown();
  report.mismatched_collectives = traffic.collectives().mismatched();
}

void add_tracer_cost(double seconds, Diagnosis& diagnosis) {
  const double all = trace::to_seconds(diagnosis.parts.recorded());
  diagnosis.tracer_time = std::chrono::round<Time>(std::chrono::duration<double>(std::min(seconds, all)));
  diagnosis.tracer_share = all > 0 ? std::min(seconds / all, 1.0) : 0;
}

}  // namespace

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end) {
  std::vector<OpenCall> calls;
  for (const auto& [id, thread] : profile.threads()) {
    for (const Profile::OpenSlice& slice : thread.open_calls(end)) {
      calls.push_back({id, slice.row->name, catalog.site(slice.row->site), std::max(end, slice.since) - slice.since});
    }
  }
  return calls;
}

Report make_profile(trace::Trace& trace, const Selection& selection) {
  Profile profile(selection);
  Report report = profile_report(trace, trace.read(profile), selection, profile);
  report.is_profile_only = true;
  return report;
}

Report make_report(trace::Trace& trace, const Selection& selection, std::size_t timeline_bytes) {
  Profile profile(selection);
  TracerCost tracer(selection);
  waits::Run run(timeline_bytes);
  waits::TimelineBuilder timelines(run);
  waits::MpiStalls stalls(timelines, run.activities);
  Volumes volumes;
  MatchedVolumes matched(volumes, selection);
  Traffic traffic({&matched, &stalls});
  AccessVolumes accesses(volumes, traffic.communicators(), selection);
  WithoutOpenMp mpi{traffic, accesses};
  // A call must be on its timeline before its message is matched.
  Together all(profile, tracer, timelines, mpi);

  Report report = profile_report(trace, trace.read(all), selection, profile);
  traffic.finish(report.condition);
  timelines.finish(report.condition);
  stalls.finish();
  add_traffic(traffic, report);
  report.volumes = std::move(volumes);
  report.is_partial = timelines.is_partial();
  report.diagnosis = waits::diagnose(run, selection);
  add_tracer_cost(tracer.seconds(report.condition), report.diagnosis);
  report.diagnosis.findings = findings_of(report);
  return report;
}

}  // namespace hpctrace::analysis
