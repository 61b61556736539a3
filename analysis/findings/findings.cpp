#include "analysis/findings/findings.hpp"

#include "analysis/findings/gains.hpp"
#include "analysis/findings/ranking.hpp"
#include "analysis/findings/site_volumes.hpp"
#include "analysis/findings/stretches.hpp"
#include "analysis/mpi/traffic_summary.hpp"
#include "analysis/waits/search.hpp"
#include "analysis/waits/wait_states.hpp"

namespace hpctrace::analysis {
namespace findings {
namespace {

class FindingsAnalysis final : public Analysis {
 public:
  explicit FindingsAnalysis(Pass& pass)
      : pass_(pass),
        profile_(pass.result<CallProfile>()),
        traffic_(pass.result<TrafficSummary>()),
        diagnosis_(pass.result<WaitStates>().diagnosis),
        search_(pass.need<waits::CauseSearch>()),
        site_volumes_(pass.need<SiteVolumes>()) {}

  // Only the root has facts, and so problems. The others hand it parts of their timelines.
  void finish() override {
    const Facts facts = gather_facts();
    std::vector<Problem> problems = problems_in(facts);
    Gains gains(facts, problems);
    gains.take(replay::replay(search_.run, pass_.workers, diagnosis_, gains.fixes()));
    find_beginnings(search_.run, pass_.workers, problems);
    if (!pass_.workers.is_root()) return;
    Findings& result = pass_.result<Findings>();
    if (!facts.integrity.unfinished_ranks.empty()) result.whereabouts = find_whereabouts(pass_.work.trace);
    rank_findings(facts, problems, result);
  }

 private:
  [[nodiscard]] Facts gather_facts() const {
    const Overview& overview = pass_.overview;
    const trace::Integrity& integrity = overview.integrity;
    std::set<int> ranks;
    for (const ThreadTime& thread : diagnosis_.threads) ranks.insert(thread.lifetime.thread.rank);
    const bool lacks_events = integrity.lost_events() > 0 || !integrity.damage.empty() ||
                              !integrity.missing_ranks().empty() || !integrity.left_out_ranks.empty();
    return {.integrity = integrity,
            .diagnosis = diagnosis_,
            .activities = search_.run.activities,
            .tallies = search_.evidence.tallies,
            .profile = profile_.profile,
            .open_calls = profile_.open_calls,
            .volumes = traffic_.volumes,
            .volumes_by_site = site_volumes_.by_site,
            .sites = overview.sites,
            .is_whole = integrity.flaws().empty() && integrity.unseen.empty() && !overview.is_partial,
            .hides_waits = lacks_events || !integrity.unseen_ranks(Runtime::mpi).empty() ||
                           traffic_.unknown_messages > 0 || traffic_.mismatched_collectives > 0,
            .ranks = std::max<std::size_t>(ranks.size(), 1),
            .threads = std::max<std::size_t>(diagnosis_.threads.size(), 1)};
  }

  Pass& pass_;
  const CallProfile& profile_;
  const TrafficSummary& traffic_;
  const Diagnosis& diagnosis_;
  const waits::CauseSearch& search_;
  const SiteVolumes& site_volumes_;
};

}  // namespace
}  // namespace findings

void analyse(Pass& pass, Findings& /*result*/) { pass.need<findings::FindingsAnalysis>(); }

}  // namespace hpctrace::analysis
