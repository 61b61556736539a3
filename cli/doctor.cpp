#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/doctor/checks.hpp"
#include "core/support/text.hpp"

namespace hpctrace::cli {
namespace {

using Level = doctor::Finding::Level;

int examine(const Arguments& arguments) {
  const Installation installation = Installation::of_command();
  const Environment environment = Environment::current();
  doctor::Findings findings = doctor::check_machine(installation, environment);
  for (const std::string& program : arguments.operands) {
    std::ranges::move(doctor::check_program(program, installation, environment), std::back_inserter(findings));
  }
  for (const auto& [level, subject, text] : findings) {
    fmt::print("{:<7}{:<15}{}\n",
               level == Level::fine   ? "ok"
               : level == Level::note ? "note"
                                      : "FAULT",
               subject, printable(text));
  }
  return std::ranges::count(findings, Level::fault, &doctor::Finding::level) == 0 ? 0 : 1;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check that tracing can work here, and give the fix for each fault",
          .operand = {"PROGRAM", "A program to check as well", Operand::Count::optional},
          .options = {},
          .examples = {"hpctrace doctor", "hpctrace doctor ./app"},
          .run = examine};
}

}  // namespace hpctrace::cli
