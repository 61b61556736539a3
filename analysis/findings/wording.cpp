#include "analysis/findings/wording.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "analysis/findings/advice.hpp"
#include "analysis/findings/stretches.hpp"
#include "analysis/model/activity_text.hpp"
#include "analysis/model/function_text.hpp"
#include "trace/model/time_text.hpp"

namespace hpctrace::analysis::findings {
namespace {

using Kind = Finding::Kind;

std::string capitalised(std::string text) {
  if (text.starts_with("the ") || text.starts_with("something "))
    text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

void drop_function(std::string& phrase, const SourceLine& site) {
  if (const std::string function = " (" + site.function + ")"; phrase.ends_with(function))
    phrase.resize(phrase.size() - function.size());
}

std::string_view where_they_wait(WaitKind kind) {
  switch (kind) {
    case WaitKind::late_sender: return "for its messages";
    case WaitKind::late_receiver: return "for it to receive";
    case WaitKind::late_progress: return "for it to enter MPI again";
    case WaitKind::collective: return "at collectives";
    case WaitKind::one_sided: return "in one-sided synchronisation";
    case WaitKind::file: return "in collective file calls";
    case WaitKind::communicator: return "in calls that make communicators";
    case WaitKind::omp_barrier: return "at barriers";
    case WaitKind::omp_lock: return "for the lock";
    case WaitKind::omp_taskwait: return "for tasks";
    case WaitKind::device: return "for a device";
  }
  return {};
}

class Writer {
 public:
  Writer(const Facts& facts, const Problem& problem) : facts_(facts), problem_(problem) {
    // A place with a small part of the cost is no news.
    for (const Suspect& suspect : problem.suspects) {
      if (100 * suspect.cost() >= problem.cost()) ++places_;
    }
    is_spread_ = 10 * problem.top().cost() < 9 * problem.cost() && places_ > 1;
    const std::vector<FunctionTime>& functions = problem.breakdown.functions;
    const Time in_code = problem.cost() - problem.breakdown.without_core;
    // A kernel's label says more than the name of its lambda.
    const bool has_label = problem.top().activity.kind == Activity::Kind::kernel;
    if (!problem.is_in_code() || problem.kind == Kind::lock || has_label || functions.empty()) return;
    const Time first = functions.front().time;
    const Time second = functions.size() > 1 ? functions[1].time : Time{};
    if (2 * first >= in_code || (3 * first >= in_code && first >= 3 * second)) culprit_ = &functions.front();
  }

  [[nodiscard]] std::string text(const Advice& advice) const {
    std::string text = advice.is_about_grain ? advice.evidence + " " + cause() : cause();
    if (culprit_ != nullptr) text += fmt::format(" It runs in {}.", places());
    if (is_spread_ && problem_.kind != Kind::unseen) text += " " + largest_parts();
    if (facts_.diagnosis.is_sampled && problem_.is_in_code()) text += functions();
    if (!advice.is_about_grain && !advice.evidence.empty()) text += " " + advice.evidence;
    return problem_.gain() ? text + " " + gain() : text;
  }

 private:
  [[nodiscard]] std::string phrase(const Activity& activity) const {
    return activity_phrase(activity, facts_.site(activity.site));
  }
  [[nodiscard]] std::string place(const Suspect& suspect) const;
  [[nodiscard]] std::string places() const;
  [[nodiscard]] std::string subject() const;
  [[nodiscard]] std::string functions() const;
  [[nodiscard]] std::string ranks() const;
  [[nodiscard]] std::string threads() const;
  [[nodiscard]] std::string cause() const;
  [[nodiscard]] std::string own_time() const;
  [[nodiscard]] std::string largest_parts() const;
  [[nodiscard]] std::string gain() const;

  const Facts& facts_;
  const Problem& problem_;
  std::size_t places_ = 0;
  bool is_spread_ = false;
  const FunctionTime* culprit_ = nullptr;  // It stands out, and so leads the text.
};

// A stretch of the program's own code is named by both its ends.
std::string Writer::place(const Suspect& suspect) const {
  const Activity& activity = suspect.activity;
  if (!suspect.after) return phrase(activity);
  const auto end_at = [](const Activity& end, const SourceLine& site) {
    return activity_phrase({Activity::Kind::call, end.name, end.site}, site);
  };
  const SourceLine& last = facts_.site(activity.site);
  const SourceLine& first = facts_.site(suspect.after->site);
  std::string begin = end_at(*suspect.after, first);
  if (activity.name == "end") return "the code after " + begin;
  if (first.function == last.function) drop_function(begin, first);
  return fmt::format("the code between {} and {}", begin, end_at(activity, last));
}

std::string Writer::places() const {
  const std::string top = place(problem_.top());
  return is_spread_ ? fmt::format("{}, with {}", top, counted(places_ - 1, "other place")) : top;
}

std::string Writer::subject() const {
  if (culprit_ != nullptr) return function_phrase(*culprit_, facts_.sites);
  return capitalised(places()) + (is_spread_ ? "," : "");
}

// Sentences, each after a space.
std::string Writer::functions() const {
  const Breakdown& breakdown = problem_.breakdown;
  const Time cost = problem_.cost();
  std::string listed;
  for (const FunctionTime& function : breakdown.functions | std::views::take(3)) {
    if (!listed.empty() && 20 * function.time < cost) break;
    listed += fmt::format(
        "{}{} {}", listed.empty() ? "" : ", ",
        &function == culprit_ ? facts_.site(function.site).function : function_phrase(function, facts_.sites),
        time_text(function.time));
  }
  const bool lacks_core = 5 * breakdown.without_core >= cost;
  std::string text;
  if (listed.empty() && 2 * breakdown.without_core < cost) {
    text = " There are too few samples to name a function.";
  } else if (!listed.empty() && (culprit_ == nullptr || 5 * culprit_->time < 4 * (cost - breakdown.without_core))) {
    text = fmt::format(" By function: {}.", listed);
  }
  return lacks_core ? fmt::format("{} Time without a core is {} of the cost.", text, time_text(breakdown.without_core))
                    : text;
}

std::string Writer::ranks() const { return ranks_text(facts_, problem_.ranks, problem_.top().worst.thread.rank); }

std::string Writer::threads() const {
  const std::string own =
      problem_.threads.size() == 1 ? fmt::format("thread {}", *problem_.threads.begin()) : "several threads";
  return facts_.integrity.ranks.size() == 1 ? own : own + " of " + ranks();
}

std::string Writer::cause() const {
  const std::string cost = cost_text(facts_, problem_.cost());
  switch (problem_.kind) {
    case Kind::imbalance: {
      const std::string who = !problem_.is_among_ranks   ? threads()
                              : problem_.is_on_all_ranks ? "one rank after another"
                                                         : ranks();
      return fmt::format("{} takes longer on {}, so others wait {}. That costs {}.", subject(), who,
                         where_they_wait(problem_.main_wait()), cost);
    }
    case Kind::serial:
      return fmt::format("{} runs on {} while the other threads idle for {}.", subject(), threads(), cost);
    case Kind::device:
      if (problem_.top().activity.kind == Activity::Kind::device_wait)
        return fmt::format("{} costs {} on {}.", subject(), cost, ranks());
      if (problem_.is_on_all_ranks) return fmt::format("{} keeps {} waiting. That costs {}.", subject(), ranks(), cost);
      return fmt::format("{} takes longer on {}, whose host waits for it, and so holds others up. That costs {}.",
                         subject(), ranks(), cost);
    case Kind::lock:
      return fmt::format("Threads of {} take turns in {}. That costs {}.", ranks(), place(problem_.top()), cost);
    case Kind::unseen:
      return fmt::format("On {}, something that the trace does not show holds others up. That costs {}.", ranks(),
                         cost);
    case Kind::runtime:
      return fmt::format("The OpenMP runtime costs {} on {}{}.", cost, ranks(),
                         is_spread_ ? "" : ", in " + place(problem_.top()));
    default: return own_time();
  }
}

std::string Writer::own_time() const {
  const Time own = problem_.own_time();
  const Time caused = problem_.cost() - own;
  const std::string_view apart = facts_.hides_waits      ? "which may hold waits that the trace does not show"
                                 : problem_.is_polling() ? "which may hold waits, and short work between the polls"
                                                         : "apart from waiting";
  if (10 * caused < own)
    return fmt::format("{} costs {} on {}, {}.", subject(), cost_text(facts_, problem_.cost()), ranks(), apart);
  return fmt::format("{} takes {} on {}, {}, and holds others up for {}. That is {}.", subject(), time_text(own),
                     ranks(), apart, time_text(caused), cost_text(facts_, problem_.cost()));
}

std::string Writer::largest_parts() const {
  constexpr std::size_t long_enough = 100;
  std::string text = fmt::format(
      "{} has {}", problem_.kind == Kind::runtime ? capitalised(phrase(problem_.top().activity)) : "The first place",
      time_text(problem_.top().cost()));
  for (std::size_t index = 1; index < std::min<std::size_t>(places_, 3) && text.size() < long_enough; ++index) {
    const Suspect& suspect = problem_.suspects[index];
    const SourceLine& site = facts_.site(suspect.activity.site);
    std::string name = activity_phrase(suspect.activity, site);
    drop_function(name, site);
    text += fmt::format(", {} {}", name, time_text(suspect.cost()));
  }
  return text + ".";
}

std::string Writer::gain() const {
  const Time gain = *problem_.gain();
  if (100 * gain < facts_.run_time()) return "A fix would save little by itself, as other work takes as long.";
  const std::string saves = fmt::format("would save about {} of {}", roughly(gain), roughly(facts_.run_time()));
  switch (problem_.kind) {
    case Kind::imbalance:
      if (!problem_.removed_gain || 10 * gain < 11 * *problem_.shared_gain) return "Sharing it evenly " + saves + ".";
      if (4 * *problem_.shared_gain < gain) return "Removing the extra work " + saves + ".";
      return fmt::format("Removing the extra work {}; sharing it evenly, {}.", saves, roughly(*problem_.shared_gain));
    case Kind::serial: return "Sharing it among the threads " + saves + ".";
    case Kind::device: return "Halving its time " + saves + ".";
    case Kind::lock: return "Doing without the lock " + saves + ".";
    default: return "Removing all of that cost " + saves + ".";
  }
}

}  // namespace

std::string roughly(Time time) {
  const double seconds = to_seconds(time);
  if (seconds < 1e-6) return time_text(time);
  const double step = std::pow(10, std::floor(std::log10(seconds)) - 1);
  const double rounded = std::round(seconds / step) * step;
  const auto [amount, unit] = rounded < 1e-3 ? std::pair(rounded * 1e6, "us")
                              : rounded < 1  ? std::pair(rounded * 1e3, "ms")
                                             : std::pair(rounded, "s");
  return fmt::format("{:.{}f} {}", amount, amount < 10 ? 1 : 0, unit);
}

std::string ranks_text(const Facts& facts, const std::vector<int>& ranks, std::optional<int> worst) {
  if (ranks.size() > 1 && ranks.size() == facts.integrity.ranks.size()) return "all ranks";
  const std::string listed = format_ranks(ranks);
  return listed.size() <= 30 ? listed
                             : fmt::format("rank {} and {} more", worst.value_or(ranks.front()), ranks.size() - 1);
}

std::string cost_text(const Facts& facts, Time cost) {
  const double percent = 100 * facts.share_of(cost);
  const std::string share = fmt::format("{:.{}f}%", percent, percent < 1 ? 1 : 0);
  if (facts.threads == 1) return fmt::format("{} ({} of the run)", time_text(cost), share);
  return fmt::format("{} (summed over {}: {} of their time)", time_text(cost),
                     facts.threads > facts.ranks ? "threads" : "ranks", share);
}

Finding finding_on(const Facts& facts, const Problem& problem) {
  const Advice advice = advice_on(facts, problem);
  Finding finding{.kind = advice.is_about_grain ? Kind::fine_grained : problem.kind,
                  .text = Writer(facts, problem).text(advice),
                  .advice = advice.action,
                  .cost = problem.cost(),
                  .share = facts.share_of(problem.cost()),
                  .gain = problem.gain(),
                  .ranks = problem.ranks,
                  .site = problem.top().activity.site,
                  .worst = problem.top().worst};
  if (problem.is_in_code()) finding.breakdown = problem.breakdown;
  add_places(finding, problem);
  return finding;
}

void add_places(Finding& finding, const Problem& problem) {
  finding.covered += problem.cost();
  if (!finding.places.empty()) return;
  for (const Suspect& suspect : problem.suspects | std::views::take(most_places))
    finding.places.push_back({suspect.activity, suspect.after ? suspect.after->site : unknown_site, suspect.cost()});
}

}  // namespace hpctrace::analysis::findings
