#include "core/job/settings.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "core/support/text.hpp"

namespace hpctrace {
namespace {

template <class T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

template <class T>
T choose(std::string_view text, Choices<T> choices, const char* advice) {
  for (const auto& [word, value] : choices) {
    if (word == lower_case(text)) return value;
  }
  throw Error(advice);
}

bool parse_switch(std::string_view text) {
  return choose<bool>(text,
                      {{"1", true},
                       {"on", true},
                       {"true", true},
                       {"yes", true},
                       {"0", false},
                       {"off", false},
                       {"false", false},
                       {"no", false}},
                      "Use on or off.");
}

double parse_amount(std::string_view text, Choices<double> units, const char* advice) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto number = parse_number<double>(text.substr(0, digits));
  if (!number || !(*number >= 0)) throw Error(advice);
  const double amount = *number * choose(trim(text.substr(digits)), units, advice);
  if (amount > 1e18) throw Error(advice);
  return amount;
}

std::size_t parse_size(std::string_view text) {
  constexpr double k = 1024;
  constexpr double m = k * k;
  constexpr double g = m * k;
  constexpr double t = g * k;
  const char* advice = "Give a size of at least 64K, such as 512K, 16M or 2G; a bare number is MiB.";
  const double bytes = parse_amount(text,
                                    {{"", m},
                                     {"b", 1},
                                     {"k", k},
                                     {"kb", k},
                                     {"kib", k},
                                     {"m", m},
                                     {"mb", m},
                                     {"mib", m},
                                     {"g", g},
                                     {"gb", g},
                                     {"gib", g},
                                     {"t", t},
                                     {"tb", t},
                                     {"tib", t}},
                                    advice);
  if (bytes < 64 * k) throw Error(advice);
  return static_cast<std::size_t>(bytes);
}

Seconds parse_time(std::string_view text) {
  return Seconds(parse_amount(text,
                              {{"", 1},
                               {"ns", 1e-9},
                               {"us", 1e-6},
                               {"ms", 1e-3},
                               {"s", 1},
                               {"sec", 1},
                               {"m", 60},
                               {"min", 60},
                               {"h", 3600},
                               {"d", 86400}},
                              "Give a time such as 500ms, 30s, 10m or 2h."));
}

std::vector<RankRange> parse_ranks(std::string_view text) {
  std::vector<RankRange> ranges;
  for (const std::string_view item : split(text, ",")) {
    const std::size_t dash = item.find('-');
    const auto first = parse_number<int>(trim(item.substr(0, dash)));
    const auto last = dash == std::string_view::npos ? first : parse_number<int>(trim(item.substr(dash + 1)));
    if (!first || !last || *last < *first) throw Error("Give ranks such as 0,4-7.");
    ranges.push_back({*first, *last});
  }
  return ranges;
}

void parse_sampling(Settings& settings, std::string_view text) {
  const char* advice = "Give samples a second from 1 to 10000, such as 100 or 1kHz, or on, or off.";
  static_assert(highest_sample_rate == 10'000);
  std::optional<double> rate;
  bool is_on = false;
  if (text.find_first_of("0123456789") != std::string_view::npos) {
    rate = parse_amount(text, {{"", 1}, {"hz", 1}, {"k", 1000}, {"khz", 1000}}, advice);
    is_on = *rate != 0;
    if (is_on && (*rate < 1 || *rate > highest_sample_rate)) throw Error(advice);
  } else {
    is_on = choose<bool>(
        text, {{"on", true}, {"true", true}, {"yes", true}, {"off", false}, {"false", false}, {"no", false}}, advice);
  }
  settings.sampling = is_on ? Sampling::on : Sampling::off;
  settings.sample_rate = is_on ? rate : std::nullopt;
}

std::vector<Counter> parse_counters(std::string_view text) {
  std::vector<Counter> counters;
  for (const std::string_view name : split(text, ", \t")) {
    Counter counter = Counter::named(name);
    if (std::ranges::count(counters, counter.name, &Counter::name) == 0) counters.push_back(std::move(counter));
  }
  if (counters.size() > most_counters) throw Error("Give at most " + std::to_string(most_counters) + " counters.");
  return counters;
}

constexpr auto groups = std::to_array<std::string_view>(
    {"mpi",    "point-to-point", "collectives", "one-sided", "io",      "communicators", "other",
     "openmp", "parallel",       "worksharing", "barriers",  "tasks",   "locks",         "target",
     "user",   "regions",        "counters",    "wrapped",   "samples", "kokkos",        "gpu"});

// A bare word that is neither a group nor a function would silently select nothing.
std::vector<std::string> parse_patterns(std::string_view text) {
  std::vector<std::string> patterns;
  for (const std::string_view item : split(text, ", \t")) {
    std::string pattern = lower_case(item);
    if (pattern == "p2p") pattern = "point-to-point";
    if (pattern.find_first_of("*?[") == std::string::npos && !pattern.starts_with("mpi_") &&
        !pattern.starts_with("mpix_") && std::ranges::find(groups, pattern) == groups.end()) {
      std::string advice = "Give functions such as 'MPI_Comm_*', or groups:";
      for (const std::string_view group : groups) advice.append(" ").append(group).append(",");
      advice.back() = '.';
      throw Error(advice);
    }
    patterns.push_back(std::move(pattern));
  }
  return patterns;
}

using Value = std::string_view;

constexpr auto settings = std::to_array<Setting>({
    {"output", "DIR",
     "Folder for the trace (default: hpctrace-trace, numbered if that is taken); {user} and {job} are filled in",
     [](Settings& s, Value v) { s.output = v; }},
    {"relay", "ADDRESS",
     "Nodes share no folder: stream to a relay at HOST[:PORT], unencrypted. Both ends read HPCTRACE_RELAY_SECRET",
     [](Settings& s, Value v) { s.relay = RelayAddress::parse(v); }},
    {"mode", "MODE", "collector, direct (into your own LTTng session), or auto",
     [](Settings& s, Value v) {
       s.mode = choose<Mode>(v, {{"auto", Mode::automatic}, {"collector", Mode::collector}, {"direct", Mode::direct}},
                             "Use collector, direct or auto.");
     }},
    {"store", "STORE", "ctf, packed (every event, compressed), or summary (totals of a fixed size)",
     [](Settings& s, Value v) {
       s.store = choose<Store>(v, {{"ctf", Store::ctf}, {"packed", Store::packed}, {"summary", Store::summary}},
                               "Use ctf, packed or summary.");
     }},
    {"sample", "RATE",
     "Samples for each second of a thread's CPU time, up to 10000; on; or off (default: 250, falling to 31). "
     "Given, it also samples programs without MPI or OpenMP",
     parse_sampling},
    {"counters", "LIST", "Read these perf counters with each sample, such as cycles,page-faults",
     [](Settings& s, Value v) { s.counters = parse_counters(v); }},
    {"call-paths", "on|off", "Record the call path of each call, region and task (default: on)",
     [](Settings& s, Value v) { s.call_paths = parse_switch(v); }},
    {"verbose", "", "Say which back end, clock, transport and OMPT callbacks are in use",
     [](Settings& s, Value v) { s.verbose = parse_switch(v); }},
    {"quiet", "", "Write nothing to the job's standard error; the trace keeps the warnings",
     [](Settings& s, Value v) { s.quiet = parse_switch(v); }},
    {"keep-raw", "", "Keep DIR/raw, the packets as LTTng stored them",
     [](Settings& s, Value v) { s.keep_raw = parse_switch(v); }},
    {"use-libomp", "", "Run a GCC-built program on LLVM's libomp instead of libgomp; its results can change",
     [](Settings& s, Value v) { s.use_libomp = parse_switch(v); }},
    {"keep-libgomp", "", "Leave a GCC-built program on libgomp, which is the default",
     [](Settings& s, Value v) { s.use_libomp = !parse_switch(v); }},
    {"omp-dispatch", "", "Record each chunk of a loop and each section",
     [](Settings& s, Value v) { s.omp_dispatch = parse_switch(v); }},
    {"plugin", "LIST", "Also record the calls that these plug-ins wrap; 'hpctrace wrap' makes one",
     [](Settings& s, Value v) {
       for (const std::string_view path : split(v, ",:")) s.plugins.emplace_back(path);
     }},
    {"include", "LIST", "Record only these function globs and groups",
     [](Settings& s, Value v) { s.include = parse_patterns(v); }},
    {"exclude", "LIST", "Leave out these function globs and groups",
     [](Settings& s, Value v) { s.exclude = parse_patterns(v); }},
    {"ranks", "LIST", "Record only these ranks, such as 0,4-7", [](Settings& s, Value v) { s.ranks = parse_ranks(v); }},
    {"start-paused", "", "Wait for MPI_Pcontrol(1), omp_control_tool or hpctrace_resume to start recording",
     [](Settings& s, Value v) { s.start_paused = parse_switch(v); }},
    {"start-after", "TIME", "Start recording this long after the job starts",
     [](Settings& s, Value v) { s.start_after = parse_time(v); }},
    {"stop-after", "TIME", "Stop recording this long after the job starts",
     [](Settings& s, Value v) { s.stop_after = parse_time(v); }},
    {"max-size", "SIZE", "Stop recording before a node's part of the finished trace outgrows this",
     [](Settings& s, Value v) { s.max_size = parse_size(v); }},
    {"flight-recorder", "SIZE", "Keep only each thread's last SIZE of records",
     [](Settings& s, Value v) { s.flight_recorder = parse_size(v); }},
    {"hang-timeout", "TIME", "Say where the job is stuck once no rank has made progress for this long",
     [](Settings& s, Value v) { s.hang_timeout = parse_time(v); }},
    {"buffer-size", "SIZE", "Shared memory for each thread (default: 3.75M)",
     [](Settings& s, Value v) { s.buffer_size = parse_size(v); }},
    {"shm-dir", "DIR", "Node-local folder for the buffers (default: /dev/shm)",
     [](Settings& s, Value v) { s.shm_dir = fs::absolute(v); }},
    {"clock", "CLOCK", "monotonic, or auto for the cycle counter where it is stable",
     [](Settings& s, Value v) {
       s.clock = choose<std::optional<ClockKind>>(v, {{"auto", std::nullopt}, {"monotonic", ClockKind::monotonic}},
                                                  "Use auto or monotonic.");
     }},
});

// The relay's secret is no option, since `ps` shows those. The stubs of hpctrace.h read the last two.
constexpr auto other_variables = std::to_array<std::string_view>(
    {run_id_variable, run_programs_variable, "HPCTRACE_RELAY_SECRET", "HPCTRACE_LIBRARY", "HPCTRACE_PATH"});

// So that one setting can give each job of a site a folder of its own.
std::string with_names_filled_in(std::string path, const Environment& environment) {
  const auto fill = [&](std::string_view mark, std::initializer_list<std::string_view> variables, std::string name) {
    for (const std::string_view variable : std::views::reverse(variables))
      name = environment.get(variable).value_or(name);
    std::ranges::replace(name, '/', '_');
    for (std::size_t at = 0; (at = path.find(mark, at)) != std::string::npos; at += name.size())
      path.replace(at, mark.size(), name);
  };
  fill("{user}", {"USER", "LOGNAME"}, std::to_string(getuid()));
  fill("{job}", {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_ENCLOSING_ID", "JOB_ID"}, "no-job");
  return path;
}

void suit_summary(Settings& chosen) {
  const auto refuse = [&](const std::string& setting) {
    chosen.problems.push_back(setting + " does not go with --store summary, which keeps no events. Leave one out.");
  };
  if (std::exchange(chosen.flight_recorder, std::nullopt)) refuse("--flight-recorder");
  if (std::exchange(chosen.max_size, std::nullopt)) refuse("--max-size");
  if (std::exchange(chosen.mode, Mode::collector) == Mode::direct) refuse("--mode direct");
}

}  // namespace

std::optional<double> parse_seconds(std::string_view text) {
  try {
    return parse_time(trim(text)).count();
  } catch (const Error&) {
    return std::nullopt;
  }
}

RelayAddress RelayAddress::parse(std::string_view text) {
  const std::size_t colon = text.find(':');
  RelayAddress address{.host = lower_case(text.substr(0, colon))};
  if (colon != std::string_view::npos) address.port = parse_number<int>(text.substr(colon + 1)).value_or(0);
  if (address.host.empty() ||
      address.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != std::string::npos ||
      address.port < 1 || address.port > 65533) {
    throw Error(
        "Give a host name or IPv4 address, with a port up to 65533 if you like, such as login1 or 10.0.0.1:6000.");
  }
  return address;
}

std::span<const Setting> all_settings() { return settings; }

std::string Setting::variable() const {
  std::string name = "HPCTRACE_";
  for (const char letter : option) name += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return name;
}

Settings Settings::from(const Environment& environment) {
  std::vector<std::string> names;
  std::ranges::transform(settings, std::back_inserter(names), &Setting::variable);

  Settings result;
  for (const std::string& entry : environment.entries()) {
    const std::size_t equals = entry.find('=');
    const std::string name = entry.substr(0, equals);
    if (!name.starts_with("HPCTRACE_") || std::ranges::count(other_variables, name) != 0) continue;
    const auto known = std::ranges::find(names, name);
    const std::string_view value = trim(std::string_view(entry).substr(equals + 1));
    if (known == names.end()) {
      const std::string hint = suggestion(name, names);
      result.problems.push_back(name + " is not a setting." + (hint.empty() ? " See 'hpctrace run --help'." : hint));
    } else if (!value.empty()) {
      try {
        settings.at(static_cast<std::size_t>(known - names.begin())).apply(result, value);
      } catch (const Error& advice) {
        result.problems.push_back(name + " cannot be '" + printable(value) + "'. " + advice.what());
      }
    }
  }
  if (result.output) result.output = with_names_filled_in(*result.output, environment);
  if (result.store == Store::summary) suit_summary(result);
  if (!result.counters.empty() && result.sampling == Sampling::off) {
    result.problems.emplace_back(
        "HPCTRACE_COUNTERS (--counters) needs samples, with which they are read. Leave out it or --sample off.");
  }
  if (result.relay && result.mode == Mode::automatic) result.mode = Mode::collector;
  return result;
}

bool Settings::records_rank(int rank) const {
  return ranks.empty() ||
         std::ranges::any_of(ranks, [rank](RankRange range) { return rank >= range.first && rank <= range.last; });
}

bool Settings::records(std::string_view name, std::string_view group, std::string_view source) const {
  const auto selects = [&](const std::string& pattern) {
    return pattern == group || pattern == source || fnmatch(pattern.c_str(), lower_case(name).c_str(), 0) == 0;
  };
  return (include.empty() || std::ranges::any_of(include, selects)) && std::ranges::none_of(exclude, selects);
}

}  // namespace hpctrace
