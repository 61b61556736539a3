/* Timers for hpctrace, in C and C++. This header is all that a program needs: it links no library of ours.
 *
 *   void hpctrace_begin(const char* name);        a region on this thread, until hpctrace_end
 *   void hpctrace_end(const char* name);
 *   void hpctrace_push(const char* name);         the same, until hpctrace_pop
 *   void hpctrace_pop(void);
 *   void hpctrace_counter(const char* name, double value);
 *   void hpctrace_metadata(const char* key, const char* value);
 *   void hpctrace_register_thread(void);
 *   void hpctrace_name_thread(const char* name);
 *   void hpctrace_pause(void);                    all recording in this process, until hpctrace_resume
 *   void hpctrace_resume(void);
 *   void hpctrace_flush(void);
 *   int  hpctrace_set_option(const char* option, const char* value);      1 if it was taken
 *   int  hpctrace_init(void);                     1 if this process is being recorded
 *   void hpctrace_finalize(void);
 *
 *   hpctrace::Region region(name);  or  HPCTRACE_SCOPE(name);             C++: a region until the scope ends
 *
 * The first call looks for libhpctrace.so: among the loaded libraries, then at HPCTRACE_LIBRARY, then in the folders
 * of HPCTRACE_PATH. Without it the calls do nothing. Define HPCTRACE_DISABLE to compile them away.
 */
#ifndef HPCTRACE_H
#define HPCTRACE_H

/* What libhpctrace.so gives the stubs. Members are only ever added at the end; hpctrace.F90 has the same list. */
struct hpctrace_api {
  void (*begin)(const char* name, const void* return_address);
  void (*end)(const char* name);
  void (*pop)(void);
  void (*counter)(const char* name, double value);
  void (*metadata)(const char* key, const char* value);
  void (*register_thread)(void);
  void (*name_thread)(const char* name);
  void (*pause)(void);
  void (*resume)(void);
  void (*flush)(void);
  int (*set_option)(const char* option, const char* value);
  int (*init)(void);
  void (*finalize)(void);
};

#if defined(HPCTRACE_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

/* sizeof keeps a variable that only a timer uses from being reported as unused. */
#define hpctrace_begin(name) ((void)sizeof(name))
#define hpctrace_end(name) ((void)sizeof(name))
#define hpctrace_pop() ((void)0)
#define hpctrace_counter(name, value) ((void)sizeof(name), (void)sizeof(value))
#define hpctrace_metadata(key, value) ((void)sizeof(key), (void)sizeof(value))
#define hpctrace_register_thread() ((void)0)
#define hpctrace_name_thread(name) ((void)sizeof(name))
#define hpctrace_pause() ((void)0)
#define hpctrace_resume() ((void)0)
#define hpctrace_flush() ((void)0)
#define hpctrace_set_option(option, value) ((void)sizeof(option), (void)sizeof(value), hpctrace_no_())
#define hpctrace_init() hpctrace_no_()
#define hpctrace_finalize() ((void)0)
#define HPCTRACE_OUT_OF_LINE_

/* A bare 0 would draw a warning where the result is not used. */
static __inline int hpctrace_no_(void) { return 0; }

#else

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define HPCTRACE_OUT_OF_LINE_ __attribute__((noinline, unused))

/* The rest is C, whichever compiler reads it. */
#pragma GCC diagnostic push
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern "C" {
#endif
/* NOLINTBEGIN(misc-definitions-in-headers, modernize-use-nullptr) */

/* Weak and hidden: each executable or shared library has one copy, however many of its files include this. */
struct hpctrace_search_ {
  const struct hpctrace_api* api;
  int found_nothing;
  int has_spoken;
};
extern struct hpctrace_search_ hpctrace_state_;
__attribute__((weak, visibility("hidden"))) struct hpctrace_search_ hpctrace_state_ = {0, 0, 0};

static __inline const struct hpctrace_api* hpctrace_api_in_(void* library) {
  const struct hpctrace_api* (*open_api)(void);
  void* symbol = library ? dlsym(library, "hpctrace_open_api") : 0;
  if (!symbol) return 0;
  memcpy(&open_api, &symbol, sizeof symbol);
  return open_api();
}

/* Adds the reason for a failure to `report`. */
static __inline const struct hpctrace_api* hpctrace_try_(const char* start, size_t length, const char* ending,
                                                         char* report, size_t room) {
  char path[4096];
  const struct hpctrace_api* api;
  const char* reason;
  if (length + strlen(ending) >= sizeof path) return 0;
  memcpy(path, start, length);
  memcpy(path + length, ending, strlen(ending) + 1);
  api = hpctrace_api_in_(dlopen(path, RTLD_LAZY));
  reason = api ? 0 : dlerror();
  if (reason && strlen(report) + strlen(reason) + 4 <= room) strcat(strcat(report, "\n  "), reason);
  return api;
}

static __inline const struct hpctrace_api* hpctrace_open_named_(void) {
  const char* library = getenv("HPCTRACE_LIBRARY");
  const char* folders = getenv("HPCTRACE_PATH");
  const struct hpctrace_api* api = 0;
  char report[4096] = "";
  /* A set-user-ID program must not load what its caller names. */
  if (getauxval(AT_SECURE)) return 0;
  if (library && *library) api = hpctrace_try_(library, strlen(library), "", report, sizeof report);
  while (!api && folders && *folders) {
    const size_t length = strcspn(folders, ":");
    if (length) api = hpctrace_try_(folders, length, "/libhpctrace.so", report, sizeof report);
    if (length && !api) api = hpctrace_try_(folders, length, "/lib/libhpctrace.so", report, sizeof report);
    folders += length + (folders[length] == ':');
  }
  if (!api && *report && !__atomic_exchange_n(&hpctrace_state_.has_spoken, 1, __ATOMIC_RELAXED)) {
    fprintf(stderr, "hpctrace: the program runs untraced. Correct HPCTRACE_LIBRARY or HPCTRACE_PATH, which led to:%s\n",
            report);
  }
  return api;
}

static HPCTRACE_OUT_OF_LINE_ const struct hpctrace_api* hpctrace_search_once_(void) {
  const int program_errno = errno;
  const struct hpctrace_api* api = hpctrace_api_in_(dlopen(0, RTLD_LAZY));
  if (!api) api = hpctrace_open_named_();
  __atomic_store_n(&hpctrace_state_.api, api, __ATOMIC_RELEASE);
  __atomic_store_n(&hpctrace_state_.found_nothing, !api, __ATOMIC_RELAXED);
  dlerror();
  errno = program_errno;
  return api;
}

/* Null if there is no tool. */
static __inline __attribute__((always_inline)) const struct hpctrace_api* hpctrace_tool_(void) {
  const struct hpctrace_api* api;
  if (__atomic_load_n(&hpctrace_state_.found_nothing, __ATOMIC_RELAXED)) return 0;
  api = __atomic_load_n(&hpctrace_state_.api, __ATOMIC_ACQUIRE);
  return api ? api : hpctrace_search_once_();
}

/* A macro calls this, so that its return address lies on the program's own line. */
static HPCTRACE_OUT_OF_LINE_ void hpctrace_begin_here_(const char* name) {
  __atomic_load_n(&hpctrace_state_.api, __ATOMIC_RELAXED)->begin(name, __builtin_return_address(0));
}
static __inline void hpctrace_ignore_(const char* name) { (void)name; }
#define hpctrace_begin(name) (hpctrace_tool_() ? hpctrace_begin_here_(name) : hpctrace_ignore_(name))

#define HPCTRACE_FORWARD_(call)                      \
  const struct hpctrace_api* api = hpctrace_tool_(); \
  if (api) api->call

static __inline void hpctrace_end(const char* name) { HPCTRACE_FORWARD_(end(name)); }
static __inline void hpctrace_pop(void) { HPCTRACE_FORWARD_(pop()); }
static __inline void hpctrace_counter(const char* name, double value) { HPCTRACE_FORWARD_(counter(name, value)); }
static __inline void hpctrace_metadata(const char* key, const char* value) { HPCTRACE_FORWARD_(metadata(key, value)); }
static __inline void hpctrace_register_thread(void) { HPCTRACE_FORWARD_(register_thread()); }
static __inline void hpctrace_name_thread(const char* name) { HPCTRACE_FORWARD_(name_thread(name)); }
static __inline void hpctrace_pause(void) { HPCTRACE_FORWARD_(pause()); }
static __inline void hpctrace_resume(void) { HPCTRACE_FORWARD_(resume()); }
static __inline void hpctrace_flush(void) { HPCTRACE_FORWARD_(flush()); }
static __inline void hpctrace_finalize(void) { HPCTRACE_FORWARD_(finalize()); }

static __inline int hpctrace_set_option(const char* option, const char* value) {
  const struct hpctrace_api* api = hpctrace_tool_();
  return api ? api->set_option(option, value) : 0;
}

static __inline int hpctrace_init(void) {
  const struct hpctrace_api* api = hpctrace_tool_();
  return api ? api->init() : 0;
}

/* NOLINTEND(misc-definitions-in-headers, modernize-use-nullptr) */
#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#define HPCTRACE_ENABLED_
#endif

#define hpctrace_push(name) hpctrace_begin(name)

#if defined(__cplusplus) && __cplusplus >= 201103L
namespace hpctrace {
/* Two names, so that files built with and without HPCTRACE_DISABLE can be linked together. */
#ifdef HPCTRACE_ENABLED_
inline namespace enabled {

class Region {
 public:
  /* Not inlined, so that its return address lies on the program's own line. */
  HPCTRACE_OUT_OF_LINE_ explicit Region(const char* name) noexcept {
    if (const hpctrace_api* api = hpctrace_tool_()) api->begin(name, __builtin_return_address(0));
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { hpctrace_pop(); }
};

}  // namespace enabled
#define HPCTRACE_JOIN_(left, right) left##right
#define HPCTRACE_VARIABLE_(line) HPCTRACE_JOIN_(hpctrace_scope_, line)
#define HPCTRACE_SCOPE(name) const ::hpctrace::Region HPCTRACE_VARIABLE_(__LINE__)(name)
#else
inline namespace disabled {

class Region {
 public:
  explicit Region(const char* /*name*/) noexcept {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

}  // namespace disabled
#define HPCTRACE_SCOPE(name) ((void)sizeof(name))
#endif
}  // namespace hpctrace
#endif

#endif
