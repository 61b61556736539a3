/* load FILE THREADS. Every thread calls MPI_Comm_size as fast as it can, until FILE's first word is set.
 * FILE is mapped, so it outlives a kill. Its word 1 + rank * THREADS + thread counts that thread's finished calls.
 * Rank 0 then prints "ok". */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { most_threads = 256 };

static volatile long* words;
static int threads;

static void* make_calls(void* counter) {
  int size = 0;
  do {
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (++*(volatile long*)counter % 1000 == 1 && threads > 8) sched_yield();
  } while (!words[0]);
  return NULL;
}

int main(int argc, char** argv) {
  int level = 0;
  int rank = 0;
  pthread_t started[most_threads];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int file = open(argv[1], O_RDWR);
  words = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  threads = atoi(argv[2]);
  for (int i = 0; i < threads; i++)
    pthread_create(&started[i], NULL, make_calls, (void*)&words[1 + rank * threads + i]);
  for (int i = 0; i < threads; i++) pthread_join(started[i], NULL);
  MPI_Finalize();
  if (rank == 0) puts("ok");
  return 0;
}
