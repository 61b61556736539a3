/* regions_together FOLDER N runs 4 regions of 2 threads. It ends once N such processes have left a file in FOLDER. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char** argv) {
  for (int i = 0; i < 4; i++) {
#pragma omp parallel num_threads(2)
    usleep(100);
  }
  char name[32];
  snprintf(name, sizeof name, "%d", getpid());
  mkdir(argv[1], 0777);
  if (chdir(argv[1]) != 0 || fclose(fopen(name, "w")) != 0) return 1;
  for (glob_t all = {0}; all.gl_pathc < (size_t)atoi(argv[2]); usleep(5000)) {
    globfree(&all);
    glob("*", 0, NULL, &all);
  }
}
