// Works for 0.1 s, and twice blocks for 0.3 s in a function that is named as HIP's.
#include <unistd.h>

#ifdef LIBRARY
int hipDeviceSynchronize(void) { return usleep(300000); }
#else
int hipDeviceSynchronize(void);

int main(void) {
  hipDeviceSynchronize();
  usleep(100000);
  return hipDeviceSynchronize();
}
#endif
