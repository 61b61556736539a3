/* Regions nested 300 deep, which is more than one byte can count. */
#include <hpctrace.h>

int main(void) {
  for (int i = 0; i < 300; i++) hpctrace_begin("level");
  for (int i = 0; i < 300; i++) hpctrace_end("level");
  return 0;
}
