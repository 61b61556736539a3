// cuda [leave|die], on cupti_stand_in.c. In each of 10 steps: "flux<float>" takes 10 ms, "planted" 1 ms but 41 on rank
// 1, and 100 "tiny" kernels of 10 us run on a second stream; then 4,096 bytes come back.
// With `leave`, a last kernel is still running at the exit. With `die`, the rank is killed after one more long wait.
#include <mpi.h>
#include <signal.h>
#include <string.h>

void start_device(void);
void launch(const char* kernel, int stream, int microseconds);
void copy_to_host(int bytes);
void synchronize(void);

int main(int argc, char** argv) {
  int rank = 0;
  start_device();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 10; ++step) {
    launch("_Z4fluxIfEvPT_i", 0, 10000);
    launch("_Z7plantedPd", 0, 1000 + 40000 * rank);
    for (int kernel = 0; kernel < 100; ++kernel) launch("tiny", 1, 10);
    synchronize();
    copy_to_host(4096);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (argc > 1) launch("last", 0, strcmp(argv[1], "die") == 0 ? 1100000 : 100000000);
  if (argc > 1 && strcmp(argv[1], "die") == 0) {
    synchronize();
    (void)raise(SIGKILL);
  }
  return MPI_Finalize();
}
