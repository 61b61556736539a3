/* Above each scenario stands what it does. */
#include <mpi.h>
#include <unistd.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD
static int rank;
static char data[16];

/* 2 ranks. Rank 0 sends 1, 2 ... 10 B with one tag: by MPI_Send, except 4, 5 and 6 B, which go by MPI_Ssend.
 * With a second argument, it pauses recording around these three. Rank 1 takes all by MPI_Irecv and MPI_Wait.
 * A barrier follows. */
static int pauses;
static void ten_messages(void) {
  for (int bytes = 1; bytes <= 10; bytes++) {
    MPI_Request request;
    if (rank == 0) {
      if (pauses && (bytes == 4 || bytes == 7)) MPI_Pcontrol(bytes == 7);
      (bytes >= 4 && bytes <= 6 ? MPI_Ssend : MPI_Send)(data, bytes, MPI_CHAR, 1, 0, WORLD);
    } else {
      MPI_Irecv(data, 16, MPI_CHAR, 0, 0, WORLD, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
  MPI_Barrier(WORLD);
}

/* 1 rank. 10 million failed polls, of two kinds in turn. */
static void polls(void) {
  int found = 0;
  MPI_Request request;
  MPI_Irecv(data, 1, MPI_CHAR, 0, 0, WORLD, &request);
  for (int i = 0; i < 5000000; i++) {
    MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
  }
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* 1 rank. 3 million sends to nobody, on a communicator named "early"; each has its number as its tag. */
static void many_calls(void) {
  MPI_Comm early;
  MPI_Comm_dup(WORLD, &early);
  MPI_Comm_set_name(early, "early");
  for (int i = 0; i < 3000000; i++) MPI_Send(data, 1, MPI_CHAR, MPI_PROC_NULL, i, early);
}

/* 1 rank. One call at once, another after 2 s and a third after 4 s. */
static void three_moments(void) {
  int answer = 0;
  MPI_Comm_size(WORLD, &answer);
  sleep(2);
  MPI_Query_thread(&answer);
  sleep(2);
  MPI_Is_thread_main(&answer);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  pauses = argc > 2;
  RUN_IF_NAMED(ten_messages);
  RUN_IF_NAMED(polls);
  RUN_IF_NAMED(many_calls);
  RUN_IF_NAMED(three_moments);
  return MPI_Finalize();
}
