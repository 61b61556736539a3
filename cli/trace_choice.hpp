// Which trace a command reads, and which part of it.
#pragma once

#include "analysis/model/selection.hpp"
#include "cli/command.hpp"

namespace hpctrace::cli {

Operand trace_operand();
// The operand, or else the newest trace here. Throws Error if there is none.
fs::path chosen_trace(const Arguments& arguments);
// On stderr, after the result: which trace was taken, or that a newer one exists.
void mention_choice(const Arguments& arguments, const fs::path& trace);

// Adds --from, --to and --ranks.
std::vector<Option> with_selection(std::vector<Option> options);
analysis::Selection chosen_part(const Arguments& arguments);

}  // namespace hpctrace::cli
