#include <fmt/format.h>

#include <cmath>

#include "output/html/page_data.hpp"

namespace hpctrace::output::html {
namespace {

// A long list of integers travels as one string, which is many times quicker to make than a JSON array.
class NumberList {
 public:
  void add(std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) {
      const fmt::format_int digits(number);
      (text_.empty() ? text_ : text_ += ',').append(digits.data(), digits.size());
    }
  }
  // How much later than the last time that was given here.
  std::int64_t step(Time time) { return (time - std::exchange(last_, time)).count(); }
  std::string text() && { return std::move(text_); }

 private:
  std::string text_;
  Time last_{};
};

// A share in fiftieths.
char share_letter(long fiftieths) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxy";
  return letters[std::clamp(fiftieths, 0L, 50L)];
}

// The call paths that one stretch uses, numbered anew from 1.
class UsedPaths {
 public:
  explicit UsedPaths(const trace::Catalog& catalog) : catalog_(catalog) {}

  std::uint32_t number_of(PathId path) {
    if (path == trace::no_path) return 0;
    if (const std::uint32_t known = paths_[path]) return known;
    const trace::Frame frame = catalog_.paths()[path];
    const std::uint32_t caller = number_of(frame.caller);
    const auto [site, is_new] = site_numbers_.try_emplace(frame.site, static_cast<std::int64_t>(sites_.size()));
    if (is_new) {
      const SourceLine& line = catalog_.site(frame.site);
      sites_.push_back({frame.site, line.function, line.line > 0 ? line.place() : "", line.owner});
    }
    frames_.add({caller, site->second});
    return paths_[path] = ++count_;
  }

  void write(Json& stretch) && {
    stretch["frames"] = std::move(frames_).text();
    stretch["sites"] = std::move(sites_);
  }

 private:
  const trace::Catalog& catalog_;
  trace::NumberMap<std::uint32_t> paths_;
  std::uint32_t count_ = 0;
  std::unordered_map<trace::SiteId, std::int64_t> site_numbers_;
  NumberList frames_;
  Json sites_ = Json::array();
};

void add_bins(const std::vector<Bin>& bins, Json& track) {
  NumberList numbers;
  std::string shares;
  for (const Bin& bin : bins) {
    numbers.add({numbers.step(bin.begin), (bin.end - bin.begin).count(), bin.label});
    // Rounding the running sum keeps a full bin full.
    float sum = 0;
    long given = 0;
    for (const float time : bin.time) {
      const long due = std::lround(50 * (sum += time) / static_cast<float>((bin.end - bin.begin).count()));
      shares += share_letter(due - std::exchange(given, due));
    }
  }
  track["bins"] = std::move(numbers).text();
  track["shares"] = std::move(shares);
}

Json track_data(ThreadId thread, const Track& track, UsedPaths& paths) {
  Json data{{"rank", thread.rank}, {"thread", thread.thread}, {"levels", Json::array()}};
  for (const Series<Slice>& level : track.levels) {
    NumberList slices;
    for (const Slice& slice : level.items())
      slices.add({slices.step(slice.begin), slice.length().count(), slice.label, paths.number_of(slice.path)});
    data["levels"].push_back(std::move(slices).text());
  }
  NumberList samples;
  for (const Sample& sample : track.samples.items()) {
    samples.add(
        {samples.step(sample.time), sample.weight.count(), paths.number_of(sample.path), sample.is_blocked ? 1 : 0});
  }
  data["samples"] = std::move(samples).text();
  // With all the slices, the page works out the strip itself.
  if (track.slice_grain() > Time{}) add_bins(track.bins.items(), data);
  return data;
}

// A letter for each cell: the share of work, "?" where most was not recorded, and " " where the rank did not run.
Json heat_data(HeatMap heat, Time length) {
  constexpr std::int64_t most_cells = 1'000'000;
  const std::int64_t columns =
      std::clamp<std::int64_t>(most_cells / std::max<std::int64_t>(std::ssize(heat), 1), 16, HeatRow::most_columns);
  int shift = 0;
  for (const auto& [rank, row] : heat) shift = std::max(shift, row.shift());
  while (length.count() >> shift > columns) ++shift;
  Json rows = Json::array();
  for (auto& [rank, row] : heat) {
    row.widen(shift);
    std::string letters;
    for (const auto& [work, other, unrecorded] : row.cells()) {
      letters += unrecorded > work + other ? '?'
                 : work + other == 0       ? ' '
                                           : share_letter(std::lround(50 * work / (work + other)));
    }
    rows.push_back({rank, letters});
  }
  return {{"step", std::int64_t{1} << shift}, {"rows", std::move(rows)}};
}

}  // namespace

Json message_data(const Message& message) {
  return {message.from.rank,
          message.from.thread,
          message.to.rank,
          message.to.thread,
          message.sent.count(),
          message.length().count(),
          (message.completed - message.sent).count(),
          (message.received - message.posted).count(),
          message.bytes,
          message.tag};
}

Json instance_data(const Instance& instance) {
  return {{"rank", instance.thread.rank},      {"thread", instance.thread.thread},
          {"level", instance.level},           {"begin", instance.slice.begin.count()},
          {"end", instance.slice.end.count()}, {"label", instance.slice.label}};
}

Json stretch_data(const Stretch& stretch, const trace::Catalog& catalog) {
  Json data{{"begin", stretch.begin.count()},
            {"end", stretch.end.count()},
            {"hasAllMessages", stretch.messages.has_all() && !stretch.lacks_messages},
            {"tracks", Json::array()},
            {"messages", Json::array()},
            {"counters", Json::array()}};
  std::map<std::string, std::int64_t> grains{{"slices", 0}, {"bins", 0}, {"samples", 0}, {"counters", 0}};
  const auto note = [&](const char* kind, Time grain) { grains[kind] = std::max(grains[kind], grain.count()); };
  UsedPaths paths(catalog);
  for (const auto& [thread, track] : stretch.tracks) {
    data["tracks"].push_back(track_data(thread, track, paths));
    note("slices", track.slice_grain());
    note("samples", track.samples.grain());
    if (track.slice_grain() > Time{}) note("bins", track.bins.grain());
  }
  std::move(paths).write(data);
  for (const Message& message : stretch.messages.items()) data["messages"].push_back(message_data(message));
  for (const auto& [counter, series] : stretch.counters) {
    Json points = Json::array();
    for (const Point& point : series.items()) points.push_back({point.time.count(), point.low, point.high, point.last});
    data["counters"].push_back({{"rank", counter.rank}, {"label", counter.name}, {"points", std::move(points)}});
    note("counters", series.grain());
  }
  data["grains"] = grains;
  return data;
}

Json outline_data(const Outline& outline, const trace::Catalog& catalog) {
  Json data{{"begin", outline.begin.count()},
            {"end", outline.end.count()},
            {"rows", Json::array()},
            {"counters", Json::array()},
            {"labels", Json::array()},
            {"heat", heat_data(outline.heat, outline.end - outline.begin)},
            {"lacksThreads", outline.lacks_threads},
            {"lacksCounters", outline.lacks_counters},
            {"lacksNames", outline.lacks_names}};
  for (const Row& row : outline.rows) {
    data["rows"].push_back({row.thread.rank, row.thread.thread, row.begin.count(), row.end.count(),
                            row.outside ? Json(*row.outside) : Json(), row.name, row.levels, row.has_samples});
  }
  for (const CounterId& counter : outline.counters)
    data["counters"].push_back({counter.rank, counter.name, counter.is_sampled});
  for (const Labels::Label& label : outline.labels) {
    const std::string site = label.site == trace::unknown_site ? "" : catalog.site(label.site).full();
    data["labels"].push_back({label.name, site, label.colour, label.site});
  }
  return data;
}

}  // namespace hpctrace::output::html
