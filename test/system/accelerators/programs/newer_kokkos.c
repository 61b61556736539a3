// Finds and calls its tool as Kokkos does from 3.7 on. Of two threads, the second takes 0.3 s longer in "ramp", and
// the fence of a CUDA space then blocks for 0.1 s.
#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void Begin(const char*, uint32_t, uint64_t*);
typedef void End(uint64_t);
typedef void Section(uint32_t);

int main(void) {
  const char* by_old_name = getenv("KOKKOS_PROFILE_LIBRARY");
  const char* by_new_name = getenv("KOKKOS_TOOLS_LIBS");
  if (by_old_name != NULL) puts("deprecated");
  if (by_old_name != NULL && by_new_name != NULL && strcmp(by_old_name, by_new_name) != 0) abort();
  const char* path = by_new_name != NULL ? by_new_name : by_old_name;
  if (path == NULL) return 0;
  void* tool = dlopen(path, RTLD_NOW | RTLD_GLOBAL);

  bool settings[256] = {true};
  ((void (*)(uint32_t, bool*))dlsym(tool, "kokkosp_request_tool_settings"))(1, settings);
  printf("fences %d, tunes %d\n", settings[0], dlsym(tool, "kokkosp_request_values") != NULL);

  uint32_t section = 0;
  uint64_t id = 0;
  ((void (*)(const char*, uint32_t*))dlsym(tool, "kokkosp_create_profile_section"))("section", &section);
  ((Section*)dlsym(tool, "kokkosp_start_profile_section"))(section);
  ((void (*)(const char*))dlsym(tool, "kokkosp_push_profile_region"))("region");
  ((Section*)dlsym(tool, "kokkosp_stop_profile_section"))(section);
  ((Begin*)dlsym(tool, "kokkosp_begin_parallel_for"))("ramp", 1U << 24, &id);
#pragma omp parallel for num_threads(2) schedule(static)
  for (int part = 0; part < 2; ++part) usleep(10000 + 300000 * part);
  ((End*)dlsym(tool, "kokkosp_end_parallel_for"))(id);
  ((Begin*)dlsym(tool, "kokkosp_begin_fence"))("host fence", 1U << 24, &id);
  ((End*)dlsym(tool, "kokkosp_end_fence"))(id);
  ((Begin*)dlsym(tool, "kokkosp_begin_fence"))("halo ready", 2U << 24, &id);
  usleep(100000);
  ((End*)dlsym(tool, "kokkosp_end_fence"))(id);
  ((void (*)(void))dlsym(tool, "kokkosp_pop_profile_region"))();
  return 0;
}
