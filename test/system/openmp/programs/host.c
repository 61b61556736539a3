/* host now|lazy|deep PLUGIN...
 * Opens each plug-in locally, and prints the size of its team: 2 for the first, 3 for the next, and so on. Each but
 * the first calls the first's barrier, which hangs if both are on one libgomp; the word `one` in place of a plug-in
 * says that they are. Before that, it prints how many of OpenMP's names it can find. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "test/support/scenario.h"

__attribute__((weak)) void omp_set_lock(void* lock);
__attribute__((weak)) void GOMP_barrier(void);

int main(int argc, char** argv) {
  const int mode = strcmp(argv[1], "now") == 0 ? RTLD_NOW : RTLD_LAZY | (strcmp(argv[1], "deep") ? 0 : RTLD_DEEPBIND);
  printf("%d", (omp_set_lock != NULL) + (GOMP_barrier != NULL) + (dlsym(RTLD_DEFAULT, "GOMP_parallel") != NULL));
  void (*barrier)(void) = NULL;
  for (int i = 2, threads = 2; i < argc; i++) {
    if (strcmp(argv[i], "one") == 0) {
      barrier = NULL;
      continue;
    }
    void* plugin = dlopen(argv[i], mode);
    REQUIRE(plugin != NULL);
    printf(" %d", ((int (*)(int, void (*)(void)))dlsym(plugin, "run"))(threads++, barrier));
    if (i == 2) barrier = (void (*)(void))dlsym(plugin, "meet");
  }
  puts("");
  return 0;
}
