// What was run, when, and on what.
#pragma once

#include "analysis/report/report.hpp"

namespace hpctrace::output {

// Whether a key of Integrity::properties names an environment variable.
bool is_variable(std::string_view key);

// "4 ranks of 2 threads, 1.20 s, 900 events".
std::string run_size(const analysis::Report& report);

// The time and the command; the runtimes; the OpenMP variables. What the trace does not say is left out.
std::vector<std::string> run_lines(const trace::Integrity& integrity);

// Empty if no thread's time is known.
std::optional<double> tracer_share(const analysis::Diagnosis& diagnosis);
// What to know about the efficiencies, a sentence each: the cost of recording, and the threads that do not count.
std::vector<std::string> efficiency_notes(const analysis::Diagnosis& diagnosis);

std::optional<double> busy_share(const analysis::DeviceUse& use, const analysis::Diagnosis& diagnosis);
// "inside MPI_Wait at halo.c:12 (61%), code before cudaLaunchKernel at step.cu:40 (30%)".
std::string idle_text(const analysis::DeviceUse& use, const analysis::Report& report);
// A thread's number, or "device" for one of a device's streams.
std::string thread_cell(trace::ThreadId thread);

}  // namespace hpctrace::output
