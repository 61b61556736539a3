/* Prints what the runtime answers, with or without a device. */
#include <stdio.h>

#ifdef HSA
#include <hsa/hsa.h>

int main(void) {
  const char* text = NULL;
  printf("%d\n", hsa_init());
  hsa_status_string(HSA_STATUS_SUCCESS, &text);
  hsa_signal_destroy((hsa_signal_t){.handle = 0});
  return 0;
}
#else
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

int main(void) {
  int count = -1;
  printf("%s\n", hipGetErrorName(hipGetDeviceCount(&count)));
  printf("%d\n", count);
  return hipConfigureCall((dim3){4, 2, 1}, (dim3){64, 1, 1}, 0, NULL) == hipErrorUnknown;
}
#endif
