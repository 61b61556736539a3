/* Calls OpenACC, which libgomp has and libomp lacks. Prints "1". */

#include <stdio.h>

int acc_get_num_devices(int kind);
enum { acc_device_host = 2 };

int main(void) {
#pragma omp parallel num_threads(1)
  printf("%d\n", acc_get_num_devices(acc_device_host));
  return 0;
}
