#include "analysis/waits/function_excess.hpp"

#include <cmath>

namespace hpctrace::analysis::waits {
namespace {

// In whole nanoseconds, so that the order of adding makes no difference.
Weight scaled_by(const Weight& weight, double factor) {
  const auto scale = [factor](Time time) {
    return Time(std::llround(std::min(static_cast<double>(time.count()) * factor, 1e15)));
  };
  return {scale(weight.cpu), scale(weight.blocked), scale(weight.run_queue)};
}

}  // namespace

void FunctionExcess::add(std::span<const Charge> charges) {
  trace::Workers& workers = work_.workers;
  const auto owner = [this](ThreadId thread) { return work_.partition.owner(thread.rank); };
  trace::PackBuffers buffers(workers.size());
  for (const Charge& charge : charges) {
    buffers[owner(charge.late)].put(charge);
    if (owner(charge.wait.thread) != owner(charge.late)) buffers[owner(charge.wait.thread)].put(charge);
  }
  std::vector<Table> for_others(workers.size());
  for (trace::PackBuffer& buffer : workers.all_to_all(std::move(buffers))) {
    while (buffer.has_more()) {
      const auto charge = buffer.take<Charge>();
      Table& table = owner(charge.late) == workers.index() ? table_ : for_others[owner(charge.late)];
      add_side(charge, {charge.late, charge.since, charge.wait.end}, &Sides::late, table);
      add_side(charge, {charge.wait.thread, charge.since, charge.wait.begin}, &Sides::waiting, table);
    }
  }

  buffers = trace::PackBuffers(workers.size());
  for (std::size_t worker = 0; worker < buffers.size(); ++worker) {
    if (!for_others[worker].empty()) buffers[worker].put(for_others[worker]);
  }
  for (trace::PackBuffer& buffer : workers.all_to_all(std::move(buffers))) {
    if (!buffer.has_more()) continue;
    for (const auto& [group, rows] : buffer.take<Table>()) {
      for (const auto& [activity, origins] : rows) {
        for (const auto& [origin, sides] : origins) table_[group][activity][origin].waiting += sides.waiting;
      }
    }
  }
}

// Before a thread was started, its past is that of the thread which started it.
void FunctionExcess::add_side(const Charge& charge, Span span, Weight Sides::* side, Table& table) const {
  for (const Timeline* timeline = run_.find(span.thread); timeline != nullptr && span.begin < span.end;
       timeline = timeline->origin) {
    span.thread = timeline->thread;
    const ThreadId late = side == &Sides::late ? span.thread : charge.late;
    samples_.each_in(span, [&](ActivityId activity, const Origin& origin, const Weight& weight) {
      for (const auto& [cost, is_idling] : {std::pair(charge.cost.waiting, 0U), {charge.cost.idling, 1U}}) {
        if (cost == Time{}) continue;
        table[{late, charge.activity, is_idling}][activity][origin].*side +=
            scaled_by(weight, to_seconds(cost) / to_seconds(charge.excess));
      }
    });
    span.end = std::min(span.end, timeline->begin());
  }
}

bool FunctionExcess::asks_about(const Question& question, ActivityId activity) const {
  const Activities::Entry& entry = run_.activities[activity];
  return question.phase.value_or(entry.phase) == entry.phase &&
         std::ranges::binary_search(question.activities, entry.plain);
}

ComparedOrigins FunctionExcess::compare(const Question& question) const {
  ComparedOrigins compared;
  std::set<ThreadId> late;
  const bool is_for_all = question.thread == no_thread;
  const auto last = is_for_all ? table_.end() : table_.upper_bound({question.thread, UINT32_MAX, 1});
  for (const auto& [group, rows] : std::ranges::subrange(table_.lower_bound({question.thread}), last)) {
    if (!(group.is_idling != 0 ? question.counts_idling : question.counts_waiting)) continue;
    const auto is_subject = [&](const Rows::value_type& row) {
      return asks_about(question, row.first) &&
             std::ranges::any_of(row.second, [](const auto& entry) { return entry.second.late.time() > Time{}; });
    };
    if (std::ranges::none_of(rows, is_subject)) continue;
    late.insert(group.late);
    for (const auto& [activity, origins] : rows) {
      const bool is_asked = asks_about(question, activity);
      for (const auto& [origin, sides] : origins) {
        Compared& sum = compared[origin];
        (is_asked ? sum.late : sum.late_elsewhere) += sides.late;
        (is_asked ? sum.waiting : sum.waiting_elsewhere) += sides.waiting;
      }
    }
  }
  for (const ThreadId thread : late) {
    for (const auto& [activity, counts] : samples_.counts(thread)) {
      if (!asks_about(question, activity)) continue;
      for (const auto& [origin, count] : counts) compared[origin].late.samples += count;
    }
  }
  return compared;
}

std::vector<Breakdown> FunctionExcess::answer(const std::vector<Question>& asked) const {
  trace::Workers& workers = work_.workers;
  const Catalog& catalog = work_.trace.catalog();
  const std::vector<Question> questions = workers.broadcast(asked);
  std::vector<Breakdown> answers(questions.size());
  std::vector<std::pair<std::size_t, Breakdown>> own;
  for (std::size_t index = 0; index < questions.size(); ++index) {
    const Question& question = questions[index];
    if (question.thread == no_thread) {
      ComparedOrigins all;
      for (const ComparedOrigins& some : workers.gather(compare(question))) add_sums(all, some);
      answers[index] = name_excess(all, catalog, question.cost);
    } else if (run_.find(question.thread) != nullptr) {
      own.emplace_back(index, name_excess(compare(question), catalog, question.cost));
    }
  }
  for (auto& [index, breakdown] : workers.gather_rows(std::move(own))) answers[index] = std::move(breakdown);
  return answers;
}

}  // namespace hpctrace::analysis::waits
