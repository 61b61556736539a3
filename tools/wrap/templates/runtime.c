/* Finds the real functions and the recorder. Each plug-in has a copy, and so depends on libc alone. */
#define _GNU_SOURCE
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

static uint64_t record_nothing(struct hpctrace_function* function, const void* return_address, uint64_t* scalars,
                               const char* const* texts) {
  return 0;
}
static const struct hpctrace_host no_host = {record_nothing, NULL};

static uint64_t find_host(struct hpctrace_function* function, const void* return_address, uint64_t* scalars,
                          const char* const* texts) {
  /* The search may itself call a wrapped function. */
  static __thread volatile int is_searching;
  if (is_searching) return 0;
  is_searching = 1;
  const int program_errno = errno;
  const struct hpctrace_host* (*open_host)(void) = dlsym(RTLD_DEFAULT, HPCTRACE_HOST_ENTRY);
  const struct hpctrace_host* host = open_host ? open_host() : NULL;
  if (!open_host) {
    dprintf(
        STDERR_FILENO,
        "hpctrace: %s records nothing without the libhpctrace.so that it was made for. Use 'hpctrace run --plugin'.\n",
        function->provider);
    dlerror();
  }
  if (!host) host = &no_host;
  __atomic_store_n(&hpctrace_host, host, __ATOMIC_RELEASE);
  errno = program_errno;
  is_searching = 0;
  return host->enter(function, return_address, scalars, texts);
}
static const struct hpctrace_host unknown_host = {find_host, NULL};

const struct hpctrace_host* hpctrace_host = &unknown_host;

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
    if (found && module_of(found) != module_of(&no_host)) return found;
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
