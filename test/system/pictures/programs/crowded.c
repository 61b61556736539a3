/* 1500 parallel regions of 2 threads: enough for several packets, which then begin in the middle of slices. */
static volatile int sink;

int main(void) {
  for (int region = 0; region < 1500; region++) {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) sink = i;
  }
  return 0;
}
