#include "output/tables/tables.hpp"

#include <bit>

#include "output/slices/arrows.hpp"
#include "output/slices/event_kinds.hpp"
#include "output/slices/samples.hpp"
#include "trace/model/number_map.hpp"
#include "trace/workers/work_share.hpp"

namespace hpctrace::output::tables {
namespace {

using enum Column::Kind;

// Takes no event by itself.
class Rows : public SliceSink {
 public:
  Rows(const trace::Catalog& catalog, std::vector<Column> columns, Table::Sink sink)
      : table(std::move(columns), std::move(sink)), catalog_(catalog) {}

  void enter(const Event& /*event*/) override {}
  void leave(const SliceEnd& /*end*/) override {}
  void instant(const Event& /*event*/) override {}

  Table table;

 protected:
  struct Place {
    bool is_known = false;
    std::uint32_t function = 0;
    std::uint32_t site = 0;
    std::uint32_t path = 0;
  };

  Place place_of(const Event& event) {
    Place& place = places_[std::uint64_t{event.path} << 32 | event.site];
    if (!place.is_known) {
      const SourceLine& line = catalog_.site(event.site);
      place = {.is_known = true,
               .function = table.index_of(line.function),
               .site = event.site == trace::unknown_site ? 0 : table.index_of(line.full()),
               .path = table.index_of(folded_path(catalog_, event.path))};
    }
    return place;
  }

 private:
  const trace::Catalog& catalog_;
  trace::NumberMap<Place> places_;
};

class SliceRows final : public Rows {
 public:
  SliceRows(const trace::Catalog& catalog, Table::Sink sink)
      : Rows(catalog,
             {{"rank", integer},
              {"thread", integer},
              {"name", text},
              {"site", text},
              {"start", time},
              {"end", time},
              {"depth", integer},
              {"source", text},
              {"path", text}},
             std::move(sink)) {}

  void enter(const Event& event) override {
    // A slice mostly has the label of the last of its type and site, and comparing is quicker than hashing.
    Naming& naming = namings_[std::uint64_t{event.type->index} << 32 | event.site];
    if (naming.source == 0 || table.texts()[naming.name] != event.label)
      naming = {table.index_of(event.label), table.index_of(family_of(*event.type))};
    open_[{event.rank, event.thread}].push_back({event.time, naming, place_of(event)});
  }

  void leave(const SliceEnd& end) override {
    std::vector<Open>& open = open_[end.thread];
    const Open& slice = open.back();
    table.add(end.thread.rank, end.thread.thread, slice.naming.name, slice.place.site, slice.start.count(),
              end.time.count(), end.depth, slice.naming.source, slice.place.path);
    open.pop_back();
  }

 private:
  struct Naming {
    std::uint32_t name = 0;
    std::uint32_t source = 0;
  };
  struct Open {
    Time start;
    Naming naming;
    Place place;
  };

  trace::NumberMap<Naming> namings_;
  trace::ByThread<std::vector<Open>> open_;
};

class SampleRows final : public Rows {
 public:
  SampleRows(const trace::Catalog& catalog, Table::Sink sink)
      : Rows(catalog,
             {{"rank", integer},
              {"thread", integer},
              {"time", time},
              {"seconds", time},
              {"state", text},
              {"function", text},
              {"site", text},
              {"path", text}},
             std::move(sink)) {}

  void instant(const Event& event) override {
    const std::optional<Sample> sample = sample_of(event);
    if (!sample) return;
    const Place place = place_of(event);
    table.add(event.rank, event.thread, event.time.count(), sample->weight.count(),
              table.index_of(sample->is_blocked ? "blocked" : "running"), place.function, place.site, place.path);
  }
};

class CounterRows final : public Rows {
 public:
  CounterRows(const trace::Catalog& catalog, Table::Sink sink)
      : Rows(catalog, {{"rank", integer}, {"thread", integer}, {"time", time}, {"name", text}, {"value", real}},
             std::move(sink)) {}

  void instant(const Event& event) override {
    each_counter(event, [&](std::string_view name, double value) {
      table.add(event.rank, event.thread, event.time.count(), table.index_of(name), std::bit_cast<std::int64_t>(value));
    });
  }
};

trace::Integrity read_messages(trace::Trace& trace, const analysis::Selection& selection, Table::Sink sink) {
  Rows rows(trace.catalog(),
            {{"sender", integer},
             {"send_thread", integer},
             {"receiver", integer},
             {"receive_thread", integer},
             {"start", time},
             {"end", time},
             {"bytes", integer},
             {"tag", integer}},
            std::move(sink));
  trace::Integrity integrity = read_slices(trace, selection, rows, [&](const Arrow& message) {
    const auto& [from, to] = std::tie(message.from, message.to);
    rows.table.add(from.thread.rank, from.thread.thread, to.thread.rank, to.thread.thread, from.time.count(),
                   to.time.count(), message.bytes, message.tag);
  });
  rows.table.flush();
  return integrity;
}

// For tables in which a row needs only its own rank's events.
template <class Kind>
trace::Integrity read_by_rank(trace::Trace& trace, const analysis::Selection& selection, std::size_t threads,
                              const std::function<Table::Sink()>& new_sink) {
  trace.narrow(selection.from, selection.to);
  trace::Integrity integrity;
  trace::Alone alone;
  trace::share_work(trace, trace.rank_sizes(), alone, threads, [&](const trace::WorkShare& work) {
    Kind rows(trace.catalog(), new_sink());
    Cut cut(selection, rows);
    std::vector<int> ranks = work.is_whole ? std::vector<int>() : work.partition.ranks_of(work.workers.index());
    std::erase_if(ranks, [&](int rank) { return !selection.has_rank(rank); });
    trace::Integrity whole = work.join(work.is_whole ? trace.read(cut) : trace.read_ranks(ranks, cut));
    cut.finish(whole);
    rows.table.flush();
    if (work.workers.is_root()) integrity = std::move(whole);
  });
  return integrity;
}

}  // namespace

trace::Integrity read_table(std::string_view name, trace::Trace& trace, const analysis::Selection& selection,
                            std::size_t threads, const std::function<Table::Sink()>& new_sink) {
  if (name == "slices") return read_by_rank<SliceRows>(trace, selection, threads, new_sink);
  if (name == "samples") return read_by_rank<SampleRows>(trace, selection, threads, new_sink);
  if (name == "counters") return read_by_rank<CounterRows>(trace, selection, threads, new_sink);
  return read_messages(trace, selection, new_sink());
}

}  // namespace hpctrace::output::tables
