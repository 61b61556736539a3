#include "output/html/page_data.hpp"

namespace hpctrace::output::html {
namespace {

// Four numbers for each: from the last one's beginning to its own, its length, its level and its label.
Json slice_numbers(std::vector<Slice> slices) {
  std::ranges::stable_sort(slices, {}, [](const Slice& slice) { return std::pair(slice.begin, slice.level); });
  std::vector<std::int64_t> numbers;
  Time last{};
  for (const Slice& slice : slices) {
    numbers.insert(numbers.end(), {(slice.begin - std::exchange(last, slice.begin)).count(), slice.length().count(),
                                   slice.level, slice.label});
  }
  return numbers;
}

// One letter for each colour of each bin: its share in fiftieths, from A to Z and on from a.
std::string share_letters(const std::vector<Stretch::Bin>& bins, Time width) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxy";
  std::string text;
  for (const Stretch::Bin& bin : bins) {
    // Rounding the running sum keeps a full bin full.
    Time sum{};
    std::int64_t given = 0;
    for (const Time time : bin.time) {
      sum += time;
      const std::int64_t due = std::llround(50 * trace::to_seconds(sum) / trace::to_seconds(width));
      text += letters.at(due - std::exchange(given, due));
    }
  }
  return text;
}

Json stretch_data(const Stretch& stretch, const std::vector<Timeline::Row>& all_rows) {
  std::vector<std::vector<Slice>> slices(all_rows.size());
  for (const Slice& slice : stretch.slices().items()) slices[slice.row].push_back(slice);
  Json rows = Json::array();
  for (RowId id = 0; id < all_rows.size(); ++id) {
    Json row{{"slices", slice_numbers(slices[id])}};
    if (id < stretch.rows().size() && (all_rows[id].last_rank || stretch.rows()[id].slices > slices[id].size())) {
      const std::vector<Stretch::Bin>& bins = stretch.rows()[id].bins;
      row["shares"] = share_letters(bins, stretch.bin_width() * std::max<std::int64_t>(all_rows[id].threads, 1));
      for (const Stretch::Bin& bin : bins) row["longest"].push_back(bin.longest_label);
    }
    rows.push_back(std::move(row));
  }
  Json messages = Json::array();
  for (const Message& message : stretch.messages().items())
    messages.push_back(
        {message.sent.count(), message.length().count(), message.from, message.to, message.bytes, message.tag});
  const auto floor_of = [](const auto& kept) { return kept.has_all() ? Json() : Json(kept.floor().count()); };
  return {{"begin", stretch.begin().count()},
          {"end", stretch.end().count()},
          {"binWidth", stretch.bin_width().count()},
          {"sliceFloor", floor_of(stretch.slices())},
          {"messageFloor", floor_of(stretch.messages())},
          {"rows", std::move(rows)},
          {"messages", std::move(messages)}};
}

}  // namespace

Json timeline_data(const Timeline& timeline) {
  Json data{{"rows", Json::array()},
            {"counters", Json::array()},
            {"lacksThreads", timeline.lacks_threads()},
            {"lacksCounters", timeline.lacks_counters()},
            {"lacksNames", timeline.labels().has_overflowed()}};
  for (const Timeline::Row& row : timeline.rows())
    data["rows"].push_back({row.thread.rank, row.thread.thread, row.begin.count(), row.end.count(),
                            row.outside ? Json(*row.outside) : Json(), row.name,
                            row.last_rank ? Json(*row.last_rank) : Json(), row.threads});
  for (const Labels::Label& label : timeline.labels().all())
    data["labels"].push_back({label.name, label.site, label.colour});
  for (const Stretch& stretch : timeline.stretches()) {
    data["stretches"].push_back(stretch_data(stretch, timeline.rows()));
    if (timeline.stretches().front().slices().has_all() && timeline.stretches().front().messages().has_all()) break;
  }
  for (const auto& [key, series] : timeline.counters()) {
    Json points = Json::array();
    for (const CounterSeries::Point& point : series.points())
      points.push_back({point.time.count(), point.low, point.high, point.last});
    data["counters"].push_back({{"name", key.first},
                                {"rank", key.second},
                                {"samplesPerPoint", series.samples_per_point()},
                                {"points", std::move(points)}});
  }
  return data;
}

}  // namespace hpctrace::output::html
