/* Preloaded, it puts a finisher on another host, whose locks this one does not see. Once it has written a stream file,
 * it makes the file "held" and waits for the file "go". */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int gethostname(char* name, size_t size) { return snprintf(name, size, "elsewhere") < 0; }

int flock(int file, int operation) { return file < 0 || operation == 0 ? -1 : 0; }

int fdatasync(int file) {
  close(creat("held", 0666));
  while (access("go", F_OK) != 0) usleep(10000);
  return fsync(file);
}
