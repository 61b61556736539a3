// The main loop's steps, in words and for scripts.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/steps/steps.hpp"

namespace hpctrace::output {

// A sentence each: the loop, its slowest step if that is slow, its drift and its variants. One if there is no loop.
std::vector<std::string> step_lines(const analysis::Overview& overview, const analysis::Steps& steps);

// The slow steps as rows: the index, the length, the options that select it, and the reason.
std::vector<std::vector<std::string>> slow_step_rows(const analysis::Overview& overview, const analysis::Steps& steps);

// Null if there is no loop.
nlohmann::ordered_json steps_json(const analysis::Overview& overview, const analysis::Steps& steps);

}  // namespace hpctrace::output
