#include "analysis/findings/stretches.hpp"

#include <ranges>

namespace hpctrace::analysis::findings {
namespace {

struct Question {
  Span span;
  waits::ActivityId activity = waits::Activities::unrecorded;
};

struct Answer {
  std::uint32_t question = 0;
  waits::ActivityId before = waits::Activities::unrecorded;
};

// User regions cut a stretch into several segments.
std::optional<waits::ActivityId> activity_before(const waits::Run& run, const Question& question) {
  const waits::Timeline* timeline = run.find(question.span.thread);
  if (timeline == nullptr) return std::nullopt;
  for (waits::Rewind piece(run, *timeline, question.span.end); !piece.is_done(); piece.step()) {
    if (const waits::ActivityId plain = run.activities[piece->activity].plain; plain != question.activity) return plain;
  }
  return std::nullopt;
}

}  // namespace

void find_beginnings(const waits::Run& run, trace::Workers& workers, std::vector<Problem>& problems) {
  std::vector<Suspect*> asking;
  std::vector<Question> questions;
  for (Problem& problem : problems) {
    for (Suspect& suspect : problem.suspects | std::views::take(most_places)) {
      if (suspect.activity.kind != Activity::Kind::before_call) continue;
      asking.push_back(&suspect);
      questions.push_back({suspect.worst, suspect.id});
    }
  }
  questions = workers.broadcast(questions);
  std::vector<Answer> answers;
  for (std::uint32_t index = 0; index < questions.size(); ++index) {
    if (const auto before = activity_before(run, questions[index])) answers.push_back({index, *before});
  }
  for (const auto [question, before] : workers.gather_rows(std::move(answers))) {
    const Activity& activity = run.activities[before].activity;
    if (activity.kind != Activity::Kind::unknown) asking[question]->after = activity;
  }
}

}  // namespace hpctrace::analysis::findings
