#include "output/html/timeline.hpp"

#include "core/support/progress.hpp"
#include "output/html/row_plan.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/workers/work_share.hpp"

namespace hpctrace::output::html {
namespace {

// With the limits on labels and tables, these keep a page under 20 MB.
Stretch::Limits limits_of_whole(std::size_t rows) {
  return {.slices = 160'000 / rows,
          .bins = std::min<std::size_t>(200'000 / rows, 8192),
          .samples = 50'000 / rows,
          .points = 512,
          .messages = 25'000,
          .tracks = RowPlan::most_rows,
          .counters = 48};
}

Stretch::Limits limits_of_close_up(std::size_t rows) {
  const std::size_t each = std::max<std::size_t>(10'000 / rows, 16);
  return {.slices = each, .bins = each, .samples = each / 4, .messages = 2'000, .tracks = RowPlan::most_rows};
}

class TimelineReader final : public trace::EventSink, public trace::TrafficListener {
 public:
  TimelineReader(const trace::Catalog& catalog, const analysis::Report& report, const analysis::Selection& selection)
      : integrity_(report.integrity), selection_(selection), plan_(report, selection), labels_(catalog) {
    const Time begin = timeline_.outline.begin = selection.from;
    const Time end = timeline_.outline.end = selection.clip(integrity_.end);
    const std::size_t rows = std::clamp<std::size_t>(plan_.rows, 1, RowPlan::most_rows);
    timeline_.stretches.emplace_back(begin, end, limits_of_whole(rows));
    for (const analysis::Finding& finding : report.findings) {
      if (!finding.worst) continue;
      // Wider than what a click shows, so that there is room to look around.
      const Time margin = std::max<Time>(finding.worst->length(), std::chrono::microseconds(10));
      timeline_.stretches.emplace_back(std::clamp(finding.worst->begin - margin, begin, end),
                                       std::clamp(finding.worst->end + margin, begin, end), limits_of_close_up(rows));
    }
  }

  void add(const trace::Event& event) override {
    if (++events_ == 0) Progress::advance(UINT16_MAX);
    if (!selection_.has_rank(event.rank) || integrity_.left_out_ranks.contains(event.rank)) return;
    std::optional<Drawing>& drawing = drawings_[event.rank];
    if (!drawing) [[unlikely]] {
      std::vector<Stretch*> stretches;
      for (Stretch& stretch : timeline_.stretches) {
        if (plan_.ranks.contains(event.rank)) stretches.push_back(&stretch);
      }
      Outline& outline = timeline_.outline;
      drawing.emplace(event.rank, finder_, integrity_)
          .draw_on(stretches, &outline.heat.try_emplace(event.rank, outline.begin, outline.end).first->second);
    }
    drawing->add(event);
  }

  void on_message(const trace::Operation& send, const trace::Operation& receive, bool /*is_ordered*/) override {
    const std::optional<Message> message = Message::of(send, receive);
    if (!message || !plan_.ranks.contains(send.rank) || !plan_.ranks.contains(receive.rank)) return;
    for (Stretch& stretch : timeline_.stretches) stretch.add(*message);
  }

  Timeline finish() && {
    Outline& outline = timeline_.outline;
    const Stretch& whole = timeline_.stretches.front();
    for (auto& [rank, drawing] : drawings_) {
      if (!drawing) continue;
      drawing->finish(integrity_.end);
      for (const Row& row : drawing->rows()) {
        if (row.begin > outline.end || row.end < outline.begin) continue;
        const bool is_shown = plan_.ranks.contains(rank) && (!whole.lacks_threads || whole.tracks.contains(row.thread));
        if (is_shown) outline.rows.push_back(row);
        outline.lacks_threads = outline.lacks_threads || !is_shown;
      }
    }
    for (const auto& [counter, points] : whole.counters) outline.counters.push_back(counter);
    for (Stretch& stretch : timeline_.stretches) stretch.messages.prune();
    outline.labels = labels_.all();
    outline.lacks_counters = whole.lacks_counters;
    outline.lacks_names = labels_.has_overflowed();
    return std::move(timeline_);
  }

 private:
  const trace::Integrity& integrity_;
  const analysis::Selection& selection_;
  RowPlan plan_;
  Labels labels_;
  Labels::Finder finder_{labels_};
  Timeline timeline_;
  trace::ByRank<std::optional<Drawing>> drawings_;
  std::uint16_t events_ = 0;  // It wraps round.
};

}  // namespace

Timeline read_timeline(trace::Trace& trace, const analysis::Report& report, const analysis::Selection& selection) {
  const Progress progress("drawing", trace::events_of(trace));
  trace.narrow(selection.from, selection.to);
  TimelineReader reader(trace.catalog(), report, selection);
  trace::Traffic traffic({&reader});
  trace::Together both(reader, traffic);
  traffic.finish(trace.read(both));
  return std::move(reader).finish();
}

}  // namespace hpctrace::output::html
