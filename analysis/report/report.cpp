#include "analysis/report/report.hpp"

#include "analysis/model/pass.hpp"

namespace hpctrace::analysis {
namespace {

template <class... Wanted>
Report report_with(const Results<Wanted...>& /*list*/, trace::Trace& trace, trace::Workers& processes,
                   Selection selection, const Tuning& tuning, const std::function<void(Pass&)>& prepare) {
  Report report;
  // Steps can only be counted in the whole run, so naming them has it all read.
  const bool names_step = !selection.step.empty() && selection.step != Selection::no_steps;
  if (!names_step && trace.narrow(selection.from, selection.to)) selection.step = Selection::no_steps;
  share_work(trace, trace.rank_sizes(), processes, tuning.threads, [&](const WorkShare& work) {
    Pass pass(work, selection, tuning);
    (pass.result<Wanted>(), ...);
    if (prepare) prepare(pass);
    pass.run();
    if (!work.workers.is_root()) return;
    static_cast<Overview&>(report) = std::move(pass.overview);
    ((static_cast<Wanted&>(report) = std::move(pass.result<Wanted>())), ...);
  });
  return report;
}

}  // namespace

Report make_profile(trace::Trace& trace, trace::Workers& processes, const Selection& selection, const Tuning& tuning) {
  Report report =
      report_with(Results<CallProfile, FunctionProfile, NodeUse>(), trace, processes, selection, tuning, {});
  report.is_profile_only = true;
  return report;
}

Report make_report(trace::Trace& trace, trace::Workers& processes, const Selection& selection, const Tuning& tuning,
                   const std::function<void(Pass&)>& prepare) {
  return report_with(Report(), trace, processes, selection, tuning, prepare);
}

}  // namespace hpctrace::analysis
