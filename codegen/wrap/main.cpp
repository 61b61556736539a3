// hpctrace-wrap OPTION=VALUE...: does the work of `hpctrace wrap`. It is a program of its own so that no other
// command needs libclang.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/wrap/compiler.hpp"
#include "codegen/wrap/selection.hpp"
#include "codegen/wrap/wrapper.hpp"
#include "core/support/text.hpp"

namespace hpctrace::wrap {
namespace {

void make_plugin(const Request& request) {
  const Selection selection = select_functions(request);
  for (const auto& [reason, names] : selection.left_out)
    fmt::print("Not wrapped ({}): {}\n", reason, fmt::join(names, ", "));
  if (selection.wrapped.empty()) throw Error("no function that matches can be wrapped. Widen --match.");

  const fs::path templates = templates_folder();
  std::string wrappers;
  std::vector<std::string> partial;
  for (const generator::Function& function : selection.wrapped) {
    const Wrapper wrapper = plan_wrapper(function, request);
    wrappers += generator::fill(templates / "wrapper.in", wrapper.pieces);
    if (wrapper.lacks_fields) partial.push_back(function.name);
  }
  const generator::Pieces whole{{"include", generator::include_line(request.header)}, {"wrappers", wrappers}};
  build_plugin(request, generator::fill(templates / "wrappers.in", whole));

  if (!partial.empty())
    fmt::print("Wrapped without some fields (too many, or of an unsupported type): {}\n", fmt::join(partial, ", "));
  fmt::print("Wrapped {} as hpctrace_{}. To record: hpctrace run --plugin {} -- COMMAND\n",
             counted(selection.wrapped.size(), "function"), request.name, shell_word(request.plugin.native()));
}

}  // namespace
}  // namespace hpctrace::wrap

int main(int argc, char** argv) {
  try {
    hpctrace::wrap::make_plugin(hpctrace::wrap::Request::from({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fflush(stdout));
    hpctrace::say(error.what());
    return hpctrace::error_status;
  }
}
