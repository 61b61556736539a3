#include "output/view/viewer.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "output/common/ending.hpp"
#include "output/common/warnings.hpp"
#include "output/html/page.hpp"
#include "output/html/page_data.hpp"
#include "output/view/particulars.hpp"
#include "output/view/queries.hpp"
#include "output/view/seekable.hpp"
#include "trace/model/time_text.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::output::view {
namespace {

constexpr std::int64_t latest_moment = std::int64_t{1} << 61;

std::pair<Time, Time> period_in(const Question& question) {
  const std::int64_t from = question.number("from", 0, latest_moment);
  return {Time(from), Time(question.number("to", from, latest_moment))};
}

ThreadId thread_in(const Question& question, const std::string& rank = "rank", const std::string& thread = "thread") {
  return {static_cast<int>(question.number(rank, 0, trace::largest_job)),
          static_cast<std::uint32_t>(question.number(thread, 0, UINT32_MAX))};
}

std::set<LabelId> labels_in(const Question& question) {
  std::set<LabelId> labels;
  for (const std::string_view word : split(*question.body, ",")) {
    if (const auto label = parse_number<LabelId>(word)) labels.insert(*label);
  }
  return labels;
}

// A program's names need not be UTF-8.
std::string answer_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json found_data(const std::optional<Instance>& found) { return found ? instance_data(*found) : Json(); }

std::string overview_text(const Index& index) {
  const trace::Integrity& integrity = index.integrity;
  const std::string size = fmt::format("{}, {}, {}", counted(integrity.ranks.size(), "rank"), time_text(integrity.end),
                                       counted(integrity.events, "event"));
  return answer_text({{"heading", heading_data(integrity, size, caveats({}, integrity))},
                      {"outline", outline_data(index.outline, index.trace.catalog())},
                      {"isRunning", integrity.is_running}});
}

Json whereabouts_data(const fs::path& folder) {
  constexpr std::size_t most_lines = 40;
  const analysis::Whereabouts now = analysis::find_whereabouts(*open_trace(folder, Extent::recent));
  std::vector<std::string> lines = verdict_lines(now);
  std::ranges::copy(place_lines(now, most_lines), back_inserter(lines));
  std::ranges::copy(clue_lines(now, most_lines), back_inserter(lines));
  return {{"lines", lines}, {"isRunning", now.integrity.is_running}};
}

}  // namespace

struct Viewer::Session {
  Session(const fs::path& folder, const fs::path& scratch) : source(folder, scratch) {}

  Seekable source;
  Index index{source.trace(), source.place()};
  std::string overview = overview_text(index);
  Analyses analyses{[this] { return source.open_again(); }, source.place()};
};

Viewer::Viewer(fs::path folder, fs::path scratch)
    : folder_(std::move(folder)),
      scratch_(std::move(scratch)),
      session_(std::make_shared<Session>(folder_, scratch_)) {}

std::shared_ptr<Viewer::Session> Viewer::session() {
  const std::lock_guard guard(lock_);
  return session_;
}

std::optional<std::string> Viewer::answer(const Question& question) {
  const std::string& topic = question.topic;
  const std::shared_ptr<Session> current = session();
  const Index& index = current->index;
  const trace::Catalog& catalog = index.trace.catalog();
  if (topic.empty()) return served_page();
  if (topic == "overview") return current->overview;
  if (topic == "report" && question.parameters.empty()) return current->analyses.of_whole_run();
  if (topic == "report") {
    const auto [from, to] = period_in(question);
    return current->analyses.of_range(from, std::max(to, from + Time(1)));
  }
  if (topic == "stretch") {
    const auto [from, to] = period_in(question);
    const Viewport viewport{
        from, to, thread_in(question), thread_in(question, "lastRank", "lastThread"),
        static_cast<std::size_t>(std::max<std::int64_t>(question.number("columns", 1, 16'384), 16))};
    return answer_text(stretch_data(draw(index, viewport), catalog));
  }
  if (topic == "slice") {
    const auto [from, to] = period_in(question);
    const auto level = static_cast<std::uint32_t>(question.number("level", 0, INT32_MAX));
    if (!index.trees.contains(thread_in(question).rank)) throw Error("the trace has no such rank.");
    return answer_text(particulars_data(index, current->analyses, {thread_in(question), level, {from, to}}));
  }
  if (topic == "source")
    return answer_text(source_data(catalog, static_cast<trace::SiteId>(question.number("site", 0, UINT32_MAX))));
  if (topic == "longest" && question.body) return answer_text(found_data(find_longest(index, labels_in(question))));
  if (topic == "next" && question.body) {
    const ThreadId thread = thread_in(question);
    const SearchStart after{
        thread.rank,
        {Time(question.number("time", -1, latest_moment)), thread.thread, question.number("level", -1, INT32_MAX)}};
    return answer_text(found_data(find_next(index, labels_in(question), after)));
  }
  if (topic == "where") {
    const std::lock_guard guard(reading_job_);
    return answer_text(whereabouts_data(folder_));
  }
  if (topic == "reload" && question.body) {
    const std::lock_guard guard(reading_job_);
    auto newer = std::make_shared<Session>(folder_, scratch_);
    const std::lock_guard swapping(lock_);
    session_ = std::move(newer);
    return "true";
  }
  return std::nullopt;
}

}  // namespace hpctrace::output::view
