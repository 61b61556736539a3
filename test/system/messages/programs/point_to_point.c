/* On 2 ranks. Above each scenario stand its messages, all from rank 0 to rank 1 unless it says otherwise. */
#include <mpi.h>
#include <omp.h>

#include "test/support/scenario.h"

#define WORLD MPI_COMM_WORLD
static int rank;
static char out[1 << 20];
static char in[8][1 << 20];

/* 8 messages of 1, 2, 4 ... 128 B: 255 B. */
static void modes(void) {
  MPI_Request requests[8];
  if (rank == 1) {
    for (int i = 0; i < 8; i++) MPI_Irecv(in[i], 1000, MPI_CHAR, 0, i, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    return;
  }
  MPI_Buffer_attach(in, sizeof in[0]);
  MPI_Barrier(WORLD);
  MPI_Send(out, 1, MPI_CHAR, 1, 0, WORLD);
  MPI_Bsend(out, 2, MPI_CHAR, 1, 1, WORLD);
  MPI_Ssend(out, 4, MPI_CHAR, 1, 2, WORLD);
  MPI_Rsend(out, 8, MPI_CHAR, 1, 3, WORLD);
  MPI_Isend(out, 16, MPI_CHAR, 1, 4, WORLD, &requests[0]);
  MPI_Ibsend(out, 32, MPI_CHAR, 1, 5, WORLD, &requests[1]);
  MPI_Issend(out, 64, MPI_CHAR, 1, 6, WORLD, &requests[2]);
  MPI_Irsend(out, 128, MPI_CHAR, 1, 7, WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void complete_pair(int form, MPI_Request* pair) {
  int flag = 0;
  int count = 0;
  int indices[2];
  while (pair[0] != MPI_REQUEST_NULL || pair[1] != MPI_REQUEST_NULL) {
    MPI_Request* next = &pair[pair[1] != MPI_REQUEST_NULL];
    if (form == 0) MPI_Wait(next, MPI_STATUS_IGNORE);
    if (form == 1) MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    if (form == 2) MPI_Waitany(2, pair, indices, MPI_STATUS_IGNORE);
    if (form == 3) MPI_Waitsome(2, pair, &count, indices, MPI_STATUSES_IGNORE);
    if (form == 4) MPI_Test(next, &flag, MPI_STATUS_IGNORE);
    if (form == 5) MPI_Testall(2, pair, &flag, MPI_STATUSES_IGNORE);
    if (form == 6) MPI_Testany(2, pair, indices, &flag, MPI_STATUS_IGNORE);
    if (form == 7) MPI_Testsome(2, pair, &count, indices, MPI_STATUSES_IGNORE);
  }
}

/* For each of the 8 ways to complete, 10 B and 100000 B into wildcard receives: 16 messages, 800080 B. */
static void completions(void) {
  for (int form = 0; form < 8; form++) {
    MPI_Request pair[2];
    for (int i = 0; i < 2; i++) {
      if (rank == 0) MPI_Isend(out, i ? 100000 : 10, MPI_CHAR, 1, form, WORLD, &pair[i]);
      if (rank == 1) MPI_Irecv(in[i], sizeof in[i], MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &pair[i]);
    }
    complete_pair(form, pair);
  }
}

/* 5 starts of a 12 B send: 60 B. The last wait finds the request inactive. */
static void persistent(void) {
  MPI_Request request;
  if (rank == 0) MPI_Send_init(out, 3, MPI_INT, 1, 1, WORLD, &request);
  if (rank == 1) MPI_Recv_init(in, 9, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
  for (int i = 0; i < 5; i++) {
    if (i % 2)
      MPI_Start(&request);
    else
      MPI_Startall(1, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

/* 1, 2 and 4 B: 7 B. A plain probe takes nothing. */
static void probes(void) {
  MPI_Message message;
  MPI_Request request;
  for (int i = 0; rank == 0 && i < 3; i++) MPI_Send(out, 1 << i, MPI_CHAR, 1, 1, WORLD);
  if (rank == 0) return;
  MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Recv(in[1], 9, MPI_CHAR, 0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0], 9, MPI_CHAR, &message, MPI_STATUS_IGNORE);
  for (int found = 0; !found;) MPI_Improbe(0, 1, WORLD, &found, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in[2], 9, MPI_CHAR, &message, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A receive is cancelled before anything is sent. Then 4 B with a freed send, and 8 B into a freed receive, and 1 B. */
static void cancelled_and_freed(void) {
  MPI_Request request;
  if (rank == 1) {
    MPI_Irecv(in[0], 99, MPI_CHAR, 0, 1, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(in[1], 99, MPI_CHAR, 0, 2, WORLD, &request);
    MPI_Request_free(&request);
  }
  MPI_Barrier(WORLD);
  if (rank == 0) {
    MPI_Isend(out, 4, MPI_CHAR, 1, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send(out, 8, MPI_CHAR, 1, 2, WORLD);
    MPI_Send(out, 1, MPI_CHAR, 1, 2, WORLD);
  } else {
    MPI_Recv(in[0], 99, MPI_CHAR, 0, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in[2], 99, MPI_CHAR, 0, 2, WORLD, MPI_STATUS_IGNORE);
  }
}

/* Each way: 2 strided vectors of 6 doubles, 96 B, whose type is freed at once; then 4 B in place. 100 B. */
static void datatypes(void) {
  MPI_Datatype strided;
  MPI_Request request;
  MPI_Type_vector(3, 2, 5, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  MPI_Isend(out, 2, strided, 1 - rank, 1, WORLD, &request);
  MPI_Type_free(&strided);
  MPI_Recv(in, 500, MPI_DOUBLE, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 1, MPI_INT, 1 - rank, 2, 1 - rank, 2, WORLD, MPI_STATUS_IGNORE);
}

/* A send to no rank, a send of no type and a truncated receive fail. One message of 4 B follows. */
static void errors(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  if (rank == 0) {
    REQUIRE(MPI_Send(out, 1, MPI_INT, 77, 1, WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Send(out, 1, MPI_DATATYPE_NULL, 1, 1, WORLD) != MPI_SUCCESS);
    MPI_Send(out, 9, MPI_INT, 1, 1, WORLD);
    MPI_Send(out, 1, MPI_INT, 1, 1, WORLD);
  } else {
    REQUIRE(MPI_Recv(in, 2, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Recv(in, 2, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
  }
}

/* 1 B is received. 2 B are sent and never received. */
static void never_received(void) {
  for (int i = 1; rank == 0 && i <= 2; i++) MPI_Send(out, i, MPI_CHAR, 1, 3 - i, WORLD);
  if (rank == 1) MPI_Recv(in, 9, MPI_CHAR, 0, 2, WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
}

/* Each way, 3 threads share one tag. Thread t sends 50 messages of t + 1 B: 150 messages, 300 B. */
static void threads(void) {
#pragma omp parallel num_threads(3)
  for (int i = 0; i < 50; i++) {
    const int thread = omp_get_thread_num();
    MPI_Request pair[2];
    MPI_Irecv(in[thread], 9, MPI_CHAR, i % 2 ? MPI_ANY_SOURCE : 1 - rank, 1, WORLD, &pair[0]);
    MPI_Isend(out, thread + 1, MPI_CHAR, 1 - rank, 1, WORLD, &pair[1]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
  }
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(WORLD, &rank);
  RUN_IF_NAMED(modes);
  RUN_IF_NAMED(completions);
  RUN_IF_NAMED(persistent);
  RUN_IF_NAMED(probes);
  RUN_IF_NAMED(cancelled_and_freed);
  RUN_IF_NAMED(datatypes);
  RUN_IF_NAMED(errors);
  RUN_IF_NAMED(never_received);
  RUN_IF_NAMED(threads);
  return MPI_Finalize();
}
