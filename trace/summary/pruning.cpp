#include "trace/summary/pruning.hpp"

namespace hpctrace::summary {
namespace {

constexpr std::size_t most_call_paths = 1000;
// Shares of a rank's sampled time.
constexpr double heavy_path = 0.005;
constexpr double heavy_function = 0.002;

// The sampled time of one rank, by function: on its own, and under each chain of callers.
class Weights {
 public:
  struct Function {
    double time = 0;
    std::map<SiteId, double> lines;

    void add(SiteId line, double more) {
      time += more;
      lines[line] += more;
    }
    // A light line goes to the heaviest.
    [[nodiscard]] SiteId line_for(SiteId line, double least) const {
      return lines.at(line) >= least ? line
                                     : std::ranges::max_element(lines, {}, [](auto& one) { return one.second; })->first;
    }
  };

  explicit Weights(const trace::Catalog& catalog) : catalog_(catalog) {}

  Function& own(SiteId site) { return own_[name_of(site)]; }
  Function& under(const Function* caller, SiteId site) { return under_[{caller, name_of(site)}]; }

 private:
  using Name = std::pair<std::string_view, std::string_view>;
  [[nodiscard]] Name name_of(SiteId site) const { return {catalog_.site(site).function, catalog_.site(site).file}; }

  const trace::Catalog& catalog_;
  std::map<Name, Function> own_;
  std::map<std::pair<const Function*, Name>, Function> under_;
};

// The innermost frame outside the system's libraries, which answers for their time too.
PathId answering_frame(PathId path, const trace::Catalog& catalog) {
  const trace::Paths& paths = catalog.paths();
  while (paths[path].caller != trace::no_path && catalog.site(paths[path].site).owner == Owner::system)
    path = paths[path].caller;
  return path;
}

}  // namespace

SiteId left_out_site(trace::Catalog& catalog, Owner owner) {
  return catalog.add_site({.function = std::string(left_out_frames), .file = {}, .owner = owner});
}

void add_to(Row& sum, const Row& more) {
  sum.count += more.count;
  sum.ticks += more.ticks;
  sum.longest = std::max(sum.longest, more.longest);
  sum.durations += more.durations;
}

void prune_calls(Calls& calls, trace::Catalog& catalog) {
  std::vector<Calls::iterator> by_time;
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    if (std::get<3>(call->first) != trace::no_path) by_time.push_back(call);
  }
  std::ranges::stable_sort(by_time, std::greater{}, [](Calls::iterator call) { return call->second.ticks; });
  trace::Paths& paths = catalog.paths();
  for (std::size_t at = most_call_paths; at < by_time.size(); ++at) {
    auto light = calls.extract(by_time[at]);
    PathId& path = std::get<3>(light.key());
    path = paths.add({.caller = paths.add({.site = left_out_site(catalog)}), .site = paths[path].site});
    add_to(calls[light.key()], light.mapped());
  }
}

void prune_samples(std::vector<Summary::Sample>& samples, trace::Catalog& catalog) {
  trace::Paths& paths = catalog.paths();
  Weights weights(catalog);
  const auto ends_of = [&](PathId path) { return std::set{answering_frame(path, catalog), path}; };
  double all = 0;
  for (const Summary::Sample& sample : samples) {
    all += sample.time;
    Weights::Function* chain = nullptr;
    for (const SiteId site : paths.sites(sample.path)) (chain = &weights.under(chain, site))->add(site, sample.time);
    for (const PathId end : ends_of(sample.path)) weights.own(paths[end].site).add(paths[end].site, sample.time);
  }

  std::map<std::pair<PathId, std::uint8_t>, std::pair<double, double>> kept;
  for (const Summary::Sample& sample : samples) {
    std::vector<PathId> frames;
    for (PathId frame = sample.path; frame != trace::no_path; frame = paths[frame].caller) frames.push_back(frame);
    const std::set<PathId> ends = ends_of(sample.path);
    const Weights::Function* chain = nullptr;
    PathId path = trace::no_path;
    bool is_leaving_out = false;
    for (const PathId frame : std::views::reverse(frames)) {
      const SiteId site = paths[frame].site;
      chain = &weights.under(chain, site);
      const bool is_heavy_end = ends.contains(frame) && weights.own(site).time >= heavy_function * all;
      if (chain->time >= heavy_path * all || is_heavy_end) {
        path = paths.add(
            {.caller = path, .site = (is_heavy_end ? weights.own(site) : *chain).line_for(site, heavy_path * all)});
        is_leaving_out = false;
      } else if (!std::exchange(is_leaving_out, true)) {
        const Owner owner = frame > *ends.begin() ? Owner::system : catalog.site(paths[*ends.begin()].site).owner;
        path = paths.add({.caller = path, .site = left_out_site(catalog, owner)});
      }
    }
    auto& [count, time] = kept[{path, sample.traits}];
    count += sample.count.value();
    time += sample.time;
  }
  samples.clear();
  for (const auto& [key, sums] : kept)
    samples.push_back({key.first, key.second, Coarse::of(sums.first), static_cast<Seconds>(sums.second)});
}

void take_locations(const trace::Catalog& catalog, Summary& summary) {
  // The new id of each that is used. They keep their order.
  std::vector<SiteId> sites(catalog.site_count());
  std::vector<PathId> paths(catalog.paths().size());
  const auto for_each_use = [&](const auto& on_site, const auto& on_path) {
    for (auto& [number, rank] : summary.ranks) {
      for (Summary::Call& call : rank.calls) {
        on_site(call.site);
        on_path(call.path);
      }
      for (Summary::Sample& sample : rank.samples) on_path(sample.path);
    }
  };
  for_each_use([&](SiteId site) { sites[site] = 1; }, [&](PathId path) { paths[path] = 1; });
  for (auto path = static_cast<PathId>(paths.size()); --path > 0;) {
    if (paths[path] != 0) paths[catalog.paths()[path].caller] = sites[catalog.paths()[path].site] = 1;
  }

  sites[0] = paths[0] = 1;
  trace::Locations& locations = summary.locations;
  for (SiteId site = 0; site < sites.size(); ++site) {
    if (sites[site] == 0) continue;
    sites[site] = static_cast<SiteId>(locations.sites.size());
    locations.sites.push_back(catalog.site(site));
  }
  for (PathId path = 0; path < paths.size(); ++path) {
    if (paths[path] == 0) continue;
    const trace::Frame frame = catalog.paths()[path];
    paths[path] = static_cast<PathId>(locations.paths.size());
    locations.paths.push_back({paths[frame.caller], sites[frame.site], paths[frame.place], frame.traits});
  }
  for_each_use([&](SiteId& site) { site = sites[site]; }, [&](PathId& path) { path = paths[path]; });
}

}  // namespace hpctrace::summary
