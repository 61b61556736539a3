/* What a plug-in from `hpctrace wrap` and the recorder agree on. It is C, as plug-ins are. */
#pragma once

#include <stdint.h>

/* The number goes up whenever this file's layouts change. */
#define HPCTRACE_HOST_ENTRY "hpctrace_plugin_host_1"

struct hpctrace_function;

/* Records one end of a call, and returns 0 if it has not. `scalars` has the bits of each scalar field, and `texts` the
 * other fields. An exit needs no return address. The host's entry returns the writer for a function's first call. */
typedef int hpctrace_writer(struct hpctrace_function* function, uintptr_t return_address, const uint64_t* scalars,
                            const char* const* texts);

struct hpctrace_function {
  const char* provider;
  const char* name;
  const char* symbol;
  /* As in a schema line. The host adds correlation_id to both, and site to the first. */
  const char* enter_fields;
  const char* exit_fields;
  /* The host sets these three on the first call, `enter` last. */
  hpctrace_writer* enter;
  hpctrace_writer* exit;
  const void* layouts;
  void* next; /* The real function, once the plug-in has found it. */
};
