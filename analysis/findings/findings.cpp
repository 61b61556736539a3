#include "analysis/findings/findings.hpp"

#include "analysis/findings/cores.hpp"
#include "analysis/findings/gains.hpp"
#include "analysis/findings/ranking.hpp"
#include "analysis/findings/site_volumes.hpp"
#include "analysis/findings/stretches.hpp"
#include "analysis/mpi/traffic_summary.hpp"
#include "analysis/steps/wording.hpp"
#include "analysis/waits/search.hpp"
#include "analysis/waits/wait_states.hpp"

namespace hpctrace::analysis {
namespace findings {
namespace {

std::size_t ranks_in(const Diagnosis& diagnosis) {
  std::set<int> ranks;
  for (const ThreadTime& thread : diagnosis.threads) ranks.insert(thread.lifetime.thread.rank);
  return std::max<std::size_t>(ranks.size(), 1);
}

class FindingsAnalysis final : public Analysis {
 public:
  explicit FindingsAnalysis(Pass& pass)
      : pass_(pass),
        profile_(pass.result<CallProfile>()),
        traffic_(pass.result<TrafficSummary>()),
        functions_(pass.result<FunctionProfile>()),
        use_(pass.result<NodeUse>()),
        diagnosis_(pass.result<WaitStates>().diagnosis),
        steps_(pass.result<Steps>()),
        search_(pass.need<waits::CauseSearch>()),
        site_volumes_(pass.need<SiteVolumes>()) {}

  // Only the root has facts, and so problems. The others hand it parts of their timelines.
  void finish() override {
    Facts facts = gather_facts();
    facts.is_crowded = lacks_cores(facts);
    std::vector<Problem> problems = problems_in(facts);
    Gains gains(facts, problems);
    gains.take(replay::replay(search_.run, pass_.workers, diagnosis_, gains.fixes()));
    find_beginnings(search_.run, pass_.workers, problems);
    if (search_.is_sampled) name_functions(problems);
    if (!pass_.workers.is_root()) return;
    Findings& result = pass_.result<Findings>();
    if (!facts.integrity.unfinished_ranks.empty()) result.whereabouts = find_whereabouts(pass_.work.trace);
    std::vector<Finding> others;
    if (auto slow =
            steps_.main_loop ? steps::slow_step_finding(*steps_.main_loop, facts.sites, diagnosis_) : std::nullopt)
      others.push_back(std::move(*slow));
    rank_findings(facts, problems, std::move(others), result);
  }

 private:
  void name_functions(std::vector<Problem>& problems) const {
    std::vector<waits::FunctionExcess::Question> questions;
    for (const Problem& problem : problems) {
      auto& question = questions.emplace_back();
      question.cost = problem.cost() - problem.own_time();
      for (const Suspect& suspect : problem.suspects) question.activities.push_back(suspect.id);
      std::ranges::sort(question.activities);
    }
    const std::vector<Breakdown> answers = search_.excess.answer(questions);
    for (std::size_t index = 0; index < problems.size(); ++index) problems[index].breakdown = answers[index];
  }

  [[nodiscard]] Facts gather_facts() const {
    const Overview& overview = pass_.overview;
    const trace::Integrity& integrity = overview.integrity;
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
            .functions = functions_,
            .use = use_,
            .is_whole = integrity.flaws().empty() && integrity.unseen.empty() && !overview.is_partial,
            .hides_waits = lacks_events || !integrity.unseen_ranks(Runtime::mpi).empty() ||
                           traffic_.unknown_messages > 0 || traffic_.mismatched_collectives > 0,
            .ranks = ranks_in(diagnosis_),
            .threads = std::max<std::size_t>(diagnosis_.threads.size(), 1)};
  }

  Pass& pass_;
  const CallProfile& profile_;
  const TrafficSummary& traffic_;
  const FunctionProfile& functions_;
  const NodeUse& use_;
  const Diagnosis& diagnosis_;
  const Steps& steps_;
  const waits::CauseSearch& search_;
  const SiteVolumes& site_volumes_;
};

}  // namespace
}  // namespace findings

void analyse(Pass& pass, Findings& /*result*/) { pass.need<findings::FindingsAnalysis>(); }

std::vector<Finding> findings_from_samples(const Overview& overview, const FunctionProfile& functions,
                                           const NodeUse& use, const Diagnosis& diagnosis) {
  const waits::Activities no_activities;
  const Volumes no_volumes;
  return findings::rank_sampled({.integrity = overview.integrity,
                                 .diagnosis = diagnosis,
                                 .activities = no_activities,
                                 .tallies = {},
                                 .profile = {},
                                 .open_calls = {},
                                 .volumes = no_volumes,
                                 .volumes_by_site = {},
                                 .sites = overview.sites,
                                 .functions = functions,
                                 .use = use,
                                 .ranks = findings::ranks_in(diagnosis),
                                 .threads = std::max<std::size_t>(diagnosis.threads.size(), 1)});
}

}  // namespace hpctrace::analysis
