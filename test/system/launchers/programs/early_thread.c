/* A library that starts a thread as it is loaded, as OpenBLAS does. At exit it says whether that thread still lives. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

static pthread_t helper;
static sem_t may_end;

static void* help(void* nothing) {
  sem_wait(&may_end);
  puts("the early thread lives");
  return nothing;
}

__attribute__((constructor)) static void start(void) {
  sem_init(&may_end, 0, 0);
  pthread_create(&helper, NULL, help, NULL);
}

__attribute__((destructor)) static void stop(void) {
  sem_post(&may_end);
  pthread_join(helper, NULL);
}
