// roctx [0|1]. The argument chooses rocprofiler-sdk, and its version.
#include <stdint.h>

void start_sdk(int is_later_version);
void roctxMarkA(const char* message);
int roctxRangePushA(const char* message);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char* message);
void roctxRangeStop(uint64_t range);

int main(int argc, char** argv) {
  if (argc > 1) start_sdk(argv[1][0] == '1');
  roctxRangePushA("outer");
  roctxMarkA("mark");
  const uint64_t first = roctxRangeStartA("first");
  const uint64_t second = roctxRangeStartA("second");
  roctxRangeStop(first);
  roctxRangeStop(second);
  roctxRangePop();
  return 0;
}
