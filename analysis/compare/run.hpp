// What a comparison needs of one run. It comes from the report's JSON, so that a saved report is as good as its trace.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/functions/function_profile.hpp"

namespace hpctrace::analysis::compare {

// Times are seconds. Those of threads are summed over them.
struct Run {
  struct Function {
    int rank = 0;
    std::string name;
    std::string site;
    double seconds = 0;
    double total = 0;  // With its callees.
  };
  // A call, a construct, a wait, a cause of waiting or a line of the critical path.
  struct Row {
    std::string name;
    std::string activity;
    std::string site;
    double seconds = 0;
    std::vector<Function> functions{};
  };
  // A function under one chain of callers. Each comes after its caller, and the first is the root.
  struct Frame {
    std::size_t caller = 0;
    std::string name;
    std::string site;
    double seconds = 0;  // Its own.
  };

  std::string folder;
  std::string program;
  std::map<std::string, std::string> settings;  // The command, the runtimes and the OpenMP variables.
  std::size_t ranks = 0;
  double threads = 1;  // One that lives for part of the run counts in part.
  double seconds = 0;  // The time that was analysed.
  double trace_seconds = 0;
  bool has_ended = true;
  bool is_summary = false;
  std::vector<std::string> flaws;
  std::map<std::string, std::optional<double>> efficiency;

  double work = 0;
  double without_core = 0;  // Part of the work.
  double mpi = 0;
  double mpi_wait = 0;
  double openmp = 0;
  double openmp_wait = 0;
  double device_wait = 0;
  double idle = 0;
  double unrecorded = 0;

  std::vector<Function> functions;
  std::vector<Row> calls;
  std::vector<Row> constructs;
  std::vector<Row> waits;
  std::vector<Row> causes;  // Of waiting and of idling.
  std::vector<Row> critical_path;
  std::vector<Frame> frames;  // None in a saved report.

  std::uint64_t step_count = 0;
  std::vector<double> steps;  // Their lengths, or the means of neighbours.
};

// Throws Error if `text` is not what `hpctrace report --json` prints.
Run read_run(std::string folder, std::string_view text);

std::vector<Run::Frame> frames_of(const FunctionProfile& profile, const Overview& overview);

// "solve" from "solve at /src/solver.c:88" or "void solve<3>+0x1c in app". Empty if the site is unknown.
std::string function_at(std::string_view site);
// "solver.c:88" or "app".
std::string place_of(std::string_view site);

}  // namespace hpctrace::analysis::compare
