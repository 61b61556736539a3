// A user's Kokkos tool, which prints what it is told.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct Space {
  char name[64];
};

void kokkosp_init_library(int place, uint64_t version, uint32_t devices, void* details) {
  printf("tool %s\n", getenv("KOKKOS_PROFILE_LIBRARY"));
}

void kokkosp_begin_parallel_for(const char* label, uint32_t space, uint64_t* id) {
  static uint64_t kernels = 100;
  *id = ++kernels;
  printf("begin %s\n", label);
}

void kokkosp_end_parallel_for(uint64_t id) { printf("end %d\n", (int)id); }

void kokkosp_allocate_data(struct Space space, const char* label, const void* data, uint64_t bytes) {
  printf("allocate %s %s %d\n", space.name, label, (int)bytes);
}
