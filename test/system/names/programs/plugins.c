/* For 1 rank. It opens, runs and closes first.so, second.so and first.so again, which all lie at one address. */
#include <dlfcn.h>
#include <mpi.h>

#if defined FIRST
int first_step(void) { return 1 + MPI_Barrier(MPI_COMM_WORLD); }
#elif defined SECOND
int second_step(void) { return 2 + MPI_Barrier(MPI_COMM_WORLD); }
#else
static void run(const char* file, const char* name) {
  void* plugin = dlopen(file, RTLD_NOW);
  ((int (*)(void))dlsym(plugin, name))();
  dlclose(plugin);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  run("$ORIGIN/first.so", "first_step");
  run("$ORIGIN/second.so", "second_step");
  run("$ORIGIN/first.so", "first_step");
  MPI_Finalize();
  return 0;
}
#endif
