/* random_traffic SEED. Every rank draws the same plan of messages and plays its part. Rank 0 prints the tally:
 * a line "FROM TO COUNT BYTES" for each pair. A message's size is no part of how it is matched. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_ranks = 8, rounds = 12, per_round = 40, largest = 40000 };

static unsigned long long state;
static char out[largest];
static char in[per_round][largest];
static long counts[most_ranks][most_ranks];
static long bytes[most_ranks][most_ranks];

static int draw(int limit) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((state >> 33) % (unsigned)limit);
}

static void complete(int form, int count, MPI_Request* requests) {
  int indices[2 * per_round];
  int done = 0;
  if (form == 0) MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  for (int i = count - 1; form == 1 && i >= 0; i--) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  for (int i = 0; form == 2 && i < count; i++) MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE);
  while (form == 3 && done != MPI_UNDEFINED) MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
}

/* `turned` numbers the ranks from 1 and round again. Tags 0 and 1 name their source; 2 and 3 take any. */
static void play_round(int rank, int size, MPI_Comm turned) {
  MPI_Request requests[2 * per_round];
  int posted = 0;
  const int takes_all = draw(3) == 0;
  for (int i = 0; i < per_round; i++) {
    const int from = draw(size);
    const int to = draw(size);
    const int tag = draw(4);
    const int shift = draw(2);
    const int length = draw(8) == 0 ? draw(largest) : draw(64);
    const int synchronous = draw(4) == 0;
    MPI_Comm comm = shift ? turned : MPI_COMM_WORLD;
    counts[from][to]++;
    bytes[from][to] += length;
    if (rank == from)
      (synchronous ? MPI_Issend : MPI_Isend)(out, length, MPI_CHAR, (to + shift) % size, tag, comm,
                                             &requests[posted++]);
    if (rank != to) continue;
    const int source = takes_all || tag >= 2 ? MPI_ANY_SOURCE : (from + shift) % size;
    MPI_Irecv(in[i], largest, MPI_CHAR, source, takes_all ? MPI_ANY_TAG : tag, comm, &requests[posted++]);
  }
  complete((draw(4) + rank) % 4, posted, requests);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Comm turned;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + 1) % size, &turned);
  state = strtoull(argv[1], NULL, 10);
  for (int round = 0; round < rounds; round++) play_round(rank, size, turned);
  for (int pair = 0; rank == 0 && pair < size * size; pair++) {
    const int from = pair / size;
    const int to = pair % size;
    if (counts[from][to] > 0) printf("%d %d %ld %ld\n", from, to, counts[from][to], bytes[from][to]);
  }
  return MPI_Finalize();
}
