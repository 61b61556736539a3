/* Finds the real functions and the recorder. Each plug-in has a copy, and so depends on libc alone. */
#define _GNU_SOURCE
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

static int record_nothing(struct hpctrace_function* function, uintptr_t return_address, const uint64_t* scalars,
                          const char* const* texts) {
  __atomic_store_n(&function->enter, record_nothing, __ATOMIC_RELAXED);
  return 0;
}

static hpctrace_writer* open_host(const char* provider) {
  const int program_errno = errno;
  hpctrace_writer* (*entry)(void) = dlsym(RTLD_DEFAULT, HPCTRACE_HOST_ENTRY);
  hpctrace_writer* found = entry ? entry() : NULL;
  if (!entry) {
    dprintf(
        STDERR_FILENO,
        "hpctrace: %s records nothing without the libhpctrace.so that it was made for. Use 'hpctrace run --plugin'.\n",
        provider);
    dlerror();
  }
  errno = program_errno;
  return found ? found : record_nothing;
}

static hpctrace_writer* host;

int hpctrace_find_host(struct hpctrace_function* function, uintptr_t return_address, const uint64_t* scalars,
                       const char* const* texts) {
  /* The search may itself call a wrapped function. */
  static __thread volatile int is_searching;
  if (!__atomic_load_n(&host, __ATOMIC_ACQUIRE)) {
    if (is_searching) return 0;
    is_searching = 1;
    __atomic_store_n(&host, open_host(function->provider), __ATOMIC_RELEASE);
    is_searching = 0;
  }
  return __atomic_load_n(&host, __ATOMIC_ACQUIRE)(function, return_address, scalars, texts);
}

struct module_search {
  int to_skip;
  char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info* module, size_t size, void* state) {
  struct module_search* search = state;
  if (search->to_skip-- > 0) return 0;
  snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
  return 1;
}

static const void* module_of(const void* address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* RTLD_NEXT misses a library that was opened with RTLD_LOCAL, as Python opens its extensions. */
static void* find_in_any_module(const char* symbol) {
  for (int index = 1;; ++index) {
    struct module_search search = {index, ""};
    if (!dl_iterate_phdr(copy_path, &search)) return NULL;
    void* module = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
    void* found = module ? dlsym(module, symbol) : NULL;
    if (found && module_of(found) != module_of(&host)) return found;
    if (module) dlclose(module);
  }
}

void* hpctrace_find_next(struct hpctrace_function* function) {
  const int program_errno = errno;
  void* next = dlsym(RTLD_NEXT, function->symbol);
  if (!next) next = find_in_any_module(function->symbol);
  Dl_info library;
  if (!next || !dladdr(next, &library)) {
    /* As the dynamic linker would: there is no result to give. */
    dprintf(STDERR_FILENO,
            "hpctrace: the program called %s, which no loaded library defines. Link its library, or leave it out of "
            "the plug-in.\n",
            function->symbol);
    _exit(127);
  }
  dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD); /* Keeps it loaded under the pointer that we store. */
  dlerror();
  __atomic_store_n(&function->next, next, __ATOMIC_RELEASE);
  errno = program_errno;
  return next;
}
