// hpctrace-generate TEMPLATES OUTPUT COMPILER_FLAG...: writes the wrappers for the mpi.h that the flags lead to.
#include "codegen/mpi/mpi_wrapper.hpp"
#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::generator {
namespace {

bool is_wrapped(const Function& function) {
  const bool is_constant =
      function.name.ends_with("_FN") || function.name.ends_with("_FN_NULL") || function.name.ends_with("_FN_NULL_C");
  return (function.name.starts_with("MPI_") || function.name.starts_with("MPIX_")) && !is_constant &&
         !function.is_inline;
}

void generate(const fs::path& templates, const fs::path& output, const std::vector<std::string>& flags) {
  std::vector<Function> functions = read_header("mpi.h", flags);
  std::erase_if(functions, [](const Function& function) { return !is_wrapped(function); });
  Pieces whole;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const Wrapper wrapper = plan_wrapper(functions[index], index);
    whole["wrappers"] += fill(templates / "events.in", wrapper.pieces);
    whole["wrappers"] += fill(templates / (wrapper.is_poll ? "poll_wrapper.in" : "wrapper.in"), wrapper.pieces);
    whole["table"] += fill(templates / "table_row.in", wrapper.pieces);
  }
  write_file(output, fill(templates / "wrappers.in", whole));
}

}  // namespace
}  // namespace hpctrace::generator

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw hpctrace::Error("usage: hpctrace-generate TEMPLATES OUTPUT COMPILER_FLAG...");
    hpctrace::generator::generate(argv[1], argv[2], {argv + 3, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    hpctrace::say(error.what());
    return 1;
  }
}
