#include "tools/ctf/finished_trace.hpp"

#include "core/support/text.hpp"
#include "tools/ctf/metadata.hpp"
#include "tools/ctf/stream_reader.hpp"
#include "tools/trace/merge.hpp"

namespace hpctrace::ctf {

FinishedTrace::FinishedTrace(fs::path folder)
    : folder_(std::move(folder)), contents_(read_metadata(folder_ / "metadata", catalog_)) {}

trace::Condition FinishedTrace::stored_condition() const {
  trace::Condition condition = contents_.condition;
  for (const auto& [rank, events] : contents_.events_by_rank) condition.events += events;
  return condition;
}

trace::Condition FinishedTrace::read(trace::EventSink& sink) {
  trace::Condition condition = contents_.condition;
  StreamReader::Shared shared{
      .number_width = contents_.number_width,
      .plans = {},
      .sites_by_brief = {},
      .gap = &catalog_.add_type(trim(schema_text(core::provider, std::array<Declaration, 1>{core::lost_enter}))),
      .gap_end = &catalog_.add_type(trim(schema_text(core::provider, std::array<Declaration, 1>{core::lost_exit}))),
      .condition = condition};
  for (const auto& [id, type] : contents_.types) {
    shared.plans.resize(id + 1);
    shared.plans[id] = StreamReader::Plan(*type);
  }
  for (trace::SiteId id = 0; id < catalog_.site_count(); ++id)
    shared.sites_by_brief.emplace(catalog_.site(id).brief(), id);
  trace::Merge all(rank_slack);
  for (const auto& [rank, events] : contents_.events_by_rank) {
    all.add(std::make_unique<StreamReader>(folder_ / stream_file_name(rank), rank, events, shared));
  }
  all.read_until(trace::never, sink);
  return condition;
}

}  // namespace hpctrace::ctf
