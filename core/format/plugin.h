/* What a plug-in from `hpctrace wrap` and the recorder agree on. It is C, as plug-ins are. */
#pragma once

#include <stdint.h>

/* The number goes up whenever this file's layouts change. */
#define HPCTRACE_HOST_ENTRY "hpctrace_plugin_host_1"

struct hpctrace_function {
  const char* provider;
  const char* name;
  const char* symbol;
  /* As in a schema line. The host adds correlation_id to both, and site to the first. */
  const char* enter_fields;
  const char* exit_fields;
  void* next;   /* The real function, once the plug-in has found it. */
  void* events; /* The host's. */
};

/* `scalars` has the bits of each scalar field and then room for the host's; `texts` has the other fields. */
struct hpctrace_host {
  /* Returns the call's correlation id, or 0 if it is not recorded. */
  uint64_t (*enter)(struct hpctrace_function* function, const void* return_address, uint64_t* scalars,
                    const char* const* texts);
  void (*exit)(struct hpctrace_function* function, uint64_t correlation_id, uint64_t* scalars,
               const char* const* texts);
};
