/* No MPI. 4 parallel regions of 2 threads. Prints "8". */
#include <stdio.h>

int main(void) {
  int visits = 0;
  for (int i = 0; i < 4; i++) {
#pragma omp parallel num_threads(2)
#pragma omp atomic
    visits++;
  }
  printf("%d\n", visits);
  return 0;
}
