/* Stands for a real TAU, which serves PerfStubs through its own interface. */
#include <stdio.h>
#include <string.h>

int Tau_start(const char* name) { return printf("other tool starts %s\n", name); }
int Tau_stop(const char* name) { return printf("other tool stops %s\n", name); }

void* ps_tool_timer_create(const char* name) { return strdup(name); }
void ps_tool_timer_start(void* timer) { Tau_start(timer); }
void ps_tool_timer_stop(void* timer) { Tau_stop(timer); }
