/* On 2 ranks. Each has one region with an odd name. In it: 0.1 s, getppid, the counter "residual" at 0.5, another
 * 0.1 s, the counter at 0.25 and at infinity, a counter with the odd name, and a barrier. */
#include <hpctrace.h>
#include <math.h>
#include <mpi.h>
#include <unistd.h>

#define ODD "</script><img src=x> \"a\" \\ */ \x1b[2J é"

static void solve(void);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  hpctrace_name_thread(ODD);
  solve();
  return MPI_Finalize();
}

/* Its first byte is no UTF-8. */
#line 1 "\xff odd \"<b>\" */.c"
static void solve(void) {
  hpctrace_push(ODD);
  usleep(100000);
  getppid();
  hpctrace_counter("residual", 0.5);
  usleep(100000);
  hpctrace_counter("residual", 0.25);
  hpctrace_counter("residual", INFINITY);
  hpctrace_counter(ODD, 1);
  MPI_Barrier(MPI_COMM_WORLD);
  hpctrace_pop();
}
