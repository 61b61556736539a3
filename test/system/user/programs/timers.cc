// The scoped form, making the calls of every_call() in timers.c.
#include <hpctrace.h>

#include <cstdio>

int main() {
  hpctrace_metadata("mesh", "coarse");
  hpctrace_name_thread("driver");
  {
    const hpctrace::Region outer("outer");
    for (int i = 0; i < 3; ++i) {
      try {
        HPCTRACE_SCOPE("inner");
        hpctrace_counter("residual", 0.5 * i);
        if (i == 1) throw 0;
      } catch (int) {
        continue;
      }
    }
  }
  hpctrace_pause();
  {
    HPCTRACE_SCOPE("unseen");
  }
  hpctrace_resume();
  {
    HPCTRACE_SCOPE("last");
  }
  hpctrace_flush();
  std::puts("done");
}
