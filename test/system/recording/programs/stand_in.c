/* A serial program whose library defines MPI names with its own meanings, and no PMPI. Prints "42 7". */
#ifdef LIBRARY
int MPI_Init(void) { return 42; }
int MPI_Comm_rank(int* rank) { return *rank = 7; }
#else
#include <stdio.h>

int MPI_Init(void);
int MPI_Comm_rank(int* rank);

int main(void) {
  int rank = 0;
  MPI_Comm_rank(&rank);
  printf("%d %d\n", MPI_Init(), rank);
  return 0;
}
#endif
