/* overlap BYTES. In each step rank 1 works for 0.25 s longer than rank 0, before the line marked "late: STEP". */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static int rank, peer, bytes;
static char *in, *out;

static void work(void) { usleep(rank == 1 ? 251000 : 1000); }

static void post(MPI_Request* requests) {
  MPI_Irecv(in, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[1]);
}

static void halo(void) {
  MPI_Request requests[2];
  post(requests);
  work();
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* late: halo. */
}

static void persistent(void) {
  MPI_Request requests[2];
  MPI_Recv_init(in, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, bytes, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Startall(2, requests);
  work();
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE); /* late: persistent. */
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}

static void polling(void) {
  MPI_Request requests[2];
  post(requests);
  work();
  for (int done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE); /* late: polling. */
}

static void reduction(void) {
  MPI_Request request;
  MPI_Iallreduce(out, in, bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  work();
  MPI_Wait(&request, MPI_STATUS_IGNORE); /* late: reduction. */
}

static void communicator(void) {
  MPI_Comm half;
  work();
  MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &half); /* late: communicator. */
  MPI_Comm_free(&half);
}

static void file(void) {
  MPI_File shared;
  work();
  MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &shared); /* late: file. */
  MPI_File_close(&shared);
}

static void fence(MPI_Win window) {
  MPI_Win_fence(0, window);
  MPI_Put(out, bytes, MPI_CHAR, peer, 0, bytes, MPI_CHAR, window);
  work();
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window); /* late: fence. */
}

static void epoch(MPI_Win window) {
  MPI_Group world, other;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &peer, &other);
  work();
  MPI_Win_post(other, 0, window); /* late: epoch. */
  MPI_Win_start(other, 0, window);
  MPI_Accumulate(out, bytes / 8, MPI_DOUBLE, peer, 0, bytes / 8, MPI_DOUBLE, MPI_SUM, window);
  work();
  MPI_Win_complete(window); /* late: complete. */
  MPI_Win_wait(window);
}

/* Whether rank 0 waits for its target, or only in the barrier, is up to MPI. */
static void passive(MPI_Win window) {
  work();
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Put(out, bytes, MPI_CHAR, peer, 0, bytes, MPI_CHAR, window);
    MPI_Win_unlock(peer, window);
  }
  MPI_Barrier(MPI_COMM_WORLD); /* late: passive. */
}

int main(int argc, char** argv) {
  MPI_Win window;
  char* exposed;
  bytes = atoi(argv[1]);
  in = calloc(bytes, 1);
  out = calloc(bytes, 1);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  peer = 1 - rank;
  MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  void (*const steps[])(void) = {halo, persistent, polling, reduction, communicator, file};
  void (*const one_sided_steps[])(MPI_Win) = {fence, epoch, passive};
  for (int step = 0; step < 9; step++) {
    step < 6 ? steps[step]() : one_sided_steps[step - 6](window);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_free(&window);
  return MPI_Finalize();
}
