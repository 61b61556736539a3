// Starts the OpenMP source when the runtime asks for a tool.
#include "core/recorder/preload.hpp"
#include "ompt/callbacks.hpp"

namespace hpctrace::omp {
namespace {

// The commands of omp_control_tool, from omp.h.
enum Command : std::uint8_t { start = 1, pause = 2, flush_buffers = 3, end = 4 };

int on_control_tool(std::uint64_t command, std::uint64_t /*modifier*/, void* /*argument*/,
                    const void* /*call_site*/) noexcept {
  constexpr int success = 0;
  constexpr int ignored = 1;
  if (command < start || command > end) return ignored;
  if (command != flush_buffers) set_paused_by_program(command != start);
  if (command == end) stop_recording();
  return success;
}

int initialize(ompt_function_lookup_t lookup, int /*initial_device*/, ompt_data_t* /*tool_data*/) {
  Registry registry(lookup);
  register_regions(registry);
  register_tasks(registry);
  register_locks(registry);
  register_target(registry);
  registry.add<ompt_callback_control_tool_t>(ompt_callback_control_tool, "control_tool", on_control_tool);
  explain("OMPT callbacks granted:" + registry.granted());
  explain("OMPT callbacks refused:" + (registry.refused().empty() ? " none" : registry.refused()));
  return 1;
}

}  // namespace
}  // namespace hpctrace::omp

extern "C" [[gnu::visibility("default")]] ompt_start_tool_result_t* hpctrace_start_ompt(const char* runtime) {
  using namespace hpctrace;
  static ompt_start_tool_result_t tool{.initialize = omp::initialize, .finalize = [](ompt_data_t*) {}, .tool_data = {}};
  omp::note_ompt_start();
  if (!omp::add_runtime(runtime)) return nullptr;
  stacks::start();
  if (loader::mpi_goes_untraced()) {
    warn_unseen(
        Runtime::mpi,
        "only OpenMP is traced. MPI needs the preload: set LD_PRELOAD to libhpctrace.so, or use 'hpctrace run'.");
  }
  return &tool;
}
