#include "analysis/report/report.hpp"

#include "analysis/report/findings.hpp"
#include "analysis/report/tracer_cost.hpp"
#include "analysis/report/traffic_summary.hpp"
#include "analysis/waits/diagnose.hpp"
#include "analysis/waits/mpi_stalls.hpp"
#include "analysis/waits/timeline_builder.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/workers/pacer.hpp"
#include "trace/workers/work_share.hpp"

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

// Every worker gets the integrity, and the leader the rest.
Report profile_report(const WorkShare& work, trace::Integrity integrity, const Selection& selection, Profile& profile) {
  selection.check_against(integrity);
  profile.finish(integrity.end);
  Report report;
  report.integrity = std::move(integrity);
  report.selection = selection;
  const trace::Catalog& catalog = work.trace.catalog();
  for (SiteId id = 0; id < catalog.site_count(); ++id) report.sites.push_back(catalog.site(id));

  std::ranges::copy_if(profile.rows(), std::back_inserter(report.profile), [&](const Profile::Row& row) {
    return selection.has_rank(row.rank) && (row.count > 0 || row.time > Time{});
  });
  report.profile = work.workers.gather_rows(std::move(report.profile));
  std::ranges::stable_sort(report.profile, {}, &Profile::Row::rank);
  for (auto& some : work.workers.gather(std::map(profile.openmp().begin(), profile.openmp().end())))
    report.openmp.merge(some);
  for (const int rank : report.integrity.ranks) report.openmp.try_emplace(rank);
  std::erase_if(report.openmp, [&](const auto& entry) { return !selection.has_rank(entry.first); });
  report.open_calls = work.workers.gather_rows(open_calls(profile, catalog, report.integrity.end));
  std::ranges::stable_sort(report.open_calls, {}, &OpenCall::thread);
  return report;
}

void add_tracer_cost(double seconds, Diagnosis& diagnosis) {
  const double all = trace::to_seconds(diagnosis.parts.recorded());
  diagnosis.tracer_time = std::chrono::round<Time>(std::chrono::duration<double>(std::min(seconds, all)));
  diagnosis.tracer_share = all > 0 ? std::min(seconds / all, 1.0) : 0;
}

Report profile_part(const WorkShare& work, const Selection& selection) {
  Profile profile(selection);
  Report report = profile_report(work, work.join(work.read(profile)), selection, profile);
  report.is_profile_only = true;
  return report;
}

Report report_part(const WorkShare& work, const Selection& selection, const Tuning& tuning) {
  trace::Workers& workers = work.workers;
  Profile profile(selection);
  TracerCost tracer(selection);
  waits::Run run(tuning.timeline_bytes);
  waits::TimelineBuilder timelines(run);
  waits::MpiStalls stalls(run, workers, work.partition);
  Volumes volumes;
  MatchedVolumes matched(volumes, selection);
  Router router(workers, work.partition, work.trace.catalog());
  Traffic traffic({&matched, &stalls}, &router);
  AccessVolumes accesses(volumes, traffic.communicators(), selection);
  WithoutOpenMp mpi{traffic, accesses};
  Pacer pacer(workers, tuning.round != 0 ? tuning.round : work.round, [&] {
    traffic.trade();
    stalls.trade();
  });
  // A call must be on its timeline before its message is matched.
  Together all(profile, tracer, timelines, mpi, pacer);
  trace::Integrity found = work.read(all);
  pacer.finish();

  Report report = profile_report(work, work.join(std::move(found)), selection, profile);
  traffic.finish(report.integrity);
  stalls.trade();
  timelines.finish(report.integrity, workers);
  stalls.finish(timelines.finalizations());
  summarise_traffic(traffic, std::move(volumes), workers, report);
  report.is_partial = timelines.is_partial();
  const double tracer_seconds = tracer.seconds(report.integrity, workers);

  run.agreed = run.activities.agree(workers);
  Selection within = selection;
  within.from = std::clamp(selection.from, run.begin, run.end);
  within.to = std::clamp(selection.to, run.begin, run.end);
  const auto evidence =
      waits::search(run, within, workers, {work.partition, pacer.milestones(), tuning.threads_per_home});
  if (!workers.is_root()) return {};
  report.diagnosis = waits::diagnose(evidence, run.activities, within);
  add_tracer_cost(tracer_seconds, report.diagnosis);
  report.diagnosis.findings = findings_of(report);
  return report;
}

template <class Part>
Report leaders_report(trace::Trace& trace, trace::Workers& processes, const Tuning& tuning, const Part& part) {
  Report report;
  share_work(trace, trace.rank_sizes(), processes, tuning.threads, [&](const WorkShare& work) {
    Report own = part(work);
    if (work.workers.is_root()) report = std::move(own);
  });
  return report;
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

Report make_profile(trace::Trace& trace, trace::Workers& processes, const Selection& selection, const Tuning& tuning) {
  return leaders_report(trace, processes, tuning, [&](const WorkShare& work) { return profile_part(work, selection); });
}

Report make_report(trace::Trace& trace, trace::Workers& processes, const Selection& selection, const Tuning& tuning) {
  return leaders_report(trace, processes, tuning,
                        [&](const WorkShare& work) { return report_part(work, selection, tuning); });
}

}  // namespace hpctrace::analysis
