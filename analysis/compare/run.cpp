#include "analysis/compare/run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::analysis::compare {
namespace {

using Json = nlohmann::json;

// What an older report lacks is empty.
const Json& member(const Json& json, const char* key) {
  static const Json nothing;
  const auto found = json.find(key);
  return found != json.end() ? *found : nothing;
}

std::string text_in(const Json& json, const char* key) {
  const Json& value = member(json, key);
  return value.is_null() ? "" : value.get<std::string>();
}

double seconds_of(const Json& value) { return value.is_null() ? 0 : std::clamp(value.get<double>(), 0.0, 1e15); }
double seconds_in(const Json& json, const char* key = "seconds") { return seconds_of(member(json, key)); }

std::vector<Run::Function> functions_in(const Json& json) {
  std::vector<Run::Function> functions;
  for (const Json& row : member(json, "functions")) {
    functions.push_back({row.value("rank", 0), text_in(row, "function"), text_in(row, "site"), seconds_in(row),
                         seconds_in(row, "total_seconds")});
  }
  return functions;
}

void add_rows(const Json& table, std::vector<Run::Row>& rows) {
  for (const Json& row : table) {
    rows.push_back(
        {text_in(row, "name"), text_in(row, "activity"), text_in(row, "site"), seconds_in(row), functions_in(row)});
  }
}

void read_threads(const Json& json, Run& run) {
  for (const Json& thread : json.at("threads")) {
    const Json& parts = thread.at("parts");
    run.work += seconds_in(parts, "work");
    run.mpi += seconds_in(parts, "mpi");
    run.mpi_wait += seconds_in(parts, "mpi_wait");
    run.openmp += seconds_in(parts, "openmp");
    run.openmp_wait += seconds_in(parts, "openmp_wait");
    if (parts.contains("device_wait")) run.device_wait += seconds_in(parts, "device_wait");
    run.idle += seconds_in(parts, "idle");
    run.unrecorded += seconds_in(parts, "unrecorded");
  }
  for (const Json& thread : member(json, "thread_use"))
    run.without_core += seconds_in(thread, "work_run_queue_seconds");
  const double all =
      run.work + run.mpi + run.mpi_wait + run.openmp + run.openmp_wait + run.device_wait + run.idle + run.unrecorded;
  if (run.seconds <= 0 || all <= 0) throw Error(printable(run.folder) + " has recorded no time to compare.");
  run.threads = all / run.seconds;
}

void read_settings(const Json& json, Run& run) {
  for (const char* key : {"command", "mpi_library", "openmp_runtime"}) {
    if (const std::string value = text_in(json, key); !value.empty()) run.settings[key] = value;
  }
  for (const auto& [key, value] : member(json, "environment").items()) run.settings[key] = value.get<std::string>();
}

void read_report(const Json& json, Run& run) {
  run.program = json.at("program").get<std::string>();
  run.ranks = json.at("ranks").get<std::size_t>();
  run.trace_seconds = seconds_in(json);
  if (!json.contains("threads"))
    throw Error(printable(run.folder) + " is only a profile. Save the report again, without --profile.");
  run.seconds = seconds_in(json.at("window"), "to") - seconds_in(json.at("window"), "from");
  run.has_ended = member(json, "ending").is_null() && !json.value("running", false);
  run.is_summary = !member(json, "summary").is_null();
  for (const Json& flaw : member(json, "flaws")) run.flaws.push_back(flaw.get<std::string>());
  for (const auto& [key, value] : member(json, "efficiency").items())
    run.efficiency[key] = value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
  read_settings(member(json, "run"), run);
  read_threads(json, run);
  run.functions = functions_in(json);
  // A sample of the program's own code also carries the waiting for a core in the MPI calls before it.
  double unsampled = run.work;
  for (const Run::Function& function : run.functions) unsampled -= function.seconds;
  run.without_core = std::min(run.without_core, std::max(unsampled, 0.0));
  add_rows(member(json, "call_sites"), run.calls);
  add_rows(member(json, "constructs"), run.constructs);
  add_rows(member(json, "waits"), run.waits);
  add_rows(member(json, "causes"), run.causes);
  add_rows(member(json, "idle_causes"), run.causes);
  add_rows(member(json, "critical_path"), run.critical_path);
  if (const Json& steps = member(json, "steps"); !steps.is_null()) {
    run.step_count = steps.at("count").get<std::uint64_t>();
    for (const Json& step : member(steps, "seconds")) run.steps.push_back(seconds_of(step));
  }
}

// Where the function's name ends, and its place begins.
std::pair<std::size_t, std::size_t> divide_site(std::string_view site) {
  std::pair ends(site.size(), site.size());
  for (const std::string_view word : {" at ", " near ", " in "}) {
    if (const std::size_t at = site.find(word); at < ends.first) ends = {at, at + word.size()};
  }
  return ends;
}

// Older reports give a template's return type and arguments.
std::string without_template(std::string_view name) {
  if (!name.ends_with('>') && name.find(">::") == std::string_view::npos) return std::string(name);
  if (name.starts_with('<') || name.find("operator") != std::string_view::npos) return std::string(name);
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) plain += letter;
    if (depth == 0 && letter == ' ' && !plain.ends_with("(anonymous ")) plain.clear();
    if (letter == '>') --depth;
  }
  return plain;
}

}  // namespace

Run read_run(std::string folder, std::string_view text) {
  Run run;
  run.folder = std::move(folder);
  try {
    read_report(Json::parse(text), run);
  } catch (const Json::exception&) {
    throw Error(printable(run.folder) +
                " is neither a trace nor a whole saved report. Make one with 'hpctrace report DIR --json > FILE'.");
  }
  return run;
}

std::vector<Run::Frame> frames_of(const FunctionProfile& profile, const Overview& overview) {
  std::vector<Run::Frame> frames;
  for (const StackNode& node : profile.stacks) {
    const SourceLine& site = overview.site(node.site);
    frames.push_back({node.parent, site.function, site.full(), to_seconds(node.time)});
  }
  return frames;
}

std::string function_at(std::string_view site) {
  if (site == "unknown") return {};
  const auto [name_end, place] = divide_site(site);
  std::string_view name = site.substr(0, name_end);
  // An offset moves with every build.
  if (name.starts_with("0x")) return place_of(site);
  name = name.substr(0, name.find("+0x"));
  return without_template(name);
}

std::string place_of(std::string_view site) {
  const std::string_view place = site.substr(divide_site(site).second);
  return std::string(place.substr(place.rfind('/') + 1));
}

}  // namespace hpctrace::analysis::compare
