/* Uses MPI only if it is there and started. Prints "serial". */
#include <stdio.h>

__attribute__((weak)) int MPI_Initialized(int* flag);

int main(void) {
  int started = 0;
  if (MPI_Initialized) MPI_Initialized(&started);
  puts(started ? "parallel" : "serial");
  return 0;
}
