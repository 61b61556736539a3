/* An MPI program that finds a tool as TAU's timer stubs and PerfStubs do. It links no tool. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <unistd.h>

#include "test/support/scenario.h"

static void* find(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  REQUIRE(function != NULL);
  return function;
}
#define TOOL(name, result, ...) ((result(*)(__VA_ARGS__))find(#name))

static void exchange(void) {
  int rank = 0;
  int received = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &received, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void tau(void) {
  TOOL(Tau_init, int, int, char**)(0, NULL);
  TOOL(Tau_set_node, int, int)(getpid());
  TOOL(Tau_register_thread, int, void)();
  TOOL(Tau_create_top_level_timer_if_necessary, int, void)();
  REQUIRE(TOOL(Tau_get_thread, int, void)() == 0);
  TOOL(Tau_metadata, int, const char*, const char*)("solver", "cg");
  MPI_Init(NULL, NULL);
  TOOL(Tau_start, int, const char*)("solve");
  exchange();
  TOOL(Tau_trigger_context_event, int, const char*, double)("bytes", 4);
  TOOL(Tau_stop, int, const char*)("solve");

  TOOL(Tau_dump_prefix, int, const char*)("profile");
  TOOL(Tau_global_stop, int, void)();
  TOOL(Tau_destructor_trigger, void, void)();
  TOOL(Tau_profile_exit_all_threads, int, void)();
  TOOL(Tau_profile_exit_all_tasks, int, void)();
  TOOL(Tau_exit, int, const char*)("early");
  exchange();
}

static void perfstubs(void) {
  TOOL(ps_tool_initialize, void, void)();
  TOOL(ps_tool_register_thread, void, void)();
  TOOL(ps_tool_set_metadata, void, const char*, const char*)("solver", "cg");
  char name[] = "solve";
  void* timer = TOOL(ps_tool_timer_create, void*, const char*)(name);
  name[0] = 'X';
  void* counter = TOOL(ps_tool_create_counter, void*, const char*)("bytes");
  MPI_Init(NULL, NULL);
  TOOL(ps_tool_timer_start, void, void*)(timer);
  exchange();
  TOOL(ps_tool_sample_counter, void, void*, double)(counter, 4);
  TOOL(ps_tool_timer_stop, void, void*)(timer);

  TOOL(ps_tool_dynamic_phase_start, void, const char*, int)("phase", 7);
  TOOL(ps_tool_start_string, void, const char*)("first");
  TOOL(ps_tool_stop_string, void, const char*)("first");
  TOOL(ps_tool_start_string, void, const char*)("second");
  TOOL(ps_tool_set_parameter, void, const char*, int64_t)("order", 2);
  TOOL(ps_tool_stop_current, void, void)();
  TOOL(ps_tool_dynamic_phase_stop, void, const char*, int)("phase", 7);

  struct {
    unsigned count;
    char **names, **values;
  } metadata = {1, NULL, NULL};
  TOOL(ps_tool_get_metadata, void, void*)(&metadata);
  REQUIRE(metadata.count == 0);
  TOOL(ps_tool_free_metadata, void, void*)(&metadata);
  TOOL(ps_tool_dump_data, void, void)();
  TOOL(ps_tool_finalize, void, void)();
  exchange();
}

int main(int argc, char** argv) {
  RUN_IF_NAMED(tau);
  RUN_IF_NAMED(perfstubs);
  return MPI_Finalize();
}
