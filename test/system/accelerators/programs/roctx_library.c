// Stands in for both of AMD's ROCTx libraries. It calls a registered callback as libroctx64 does, and after
// start_sdk() it calls the tool in ROCP_TOOL_LIBRARIES as rocprofiler-sdk does.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

struct Marker {
  uint64_t size, argument, unused, result;
};
struct Record {
  uint64_t context, thread, correlation[2];
  int32_t kind, call, phase;
  struct Marker* data;
};
struct LongerRecord {
  uint64_t context, thread, correlation[3];
  int32_t kind, call, phase;
  struct Marker* data;
};
struct Configuration {
  size_t size;
  int (*initialize)(void*, void*);
};

static int (*tracer)(int, uint32_t, void*);
static void* tool;
static int has_longer_records;

void roctxRegisterTracerCallback(int (*callback)(int, uint32_t, void*)) { tracer = callback; }
int rocprofiler_create_context(uint64_t* context) { return (int)(*context = 0); }
int rocprofiler_start_context(uint64_t context) { return 0; }
int rocprofiler_configure_callback_tracing_service(uint64_t context, int kind, const int* calls, size_t count,
                                                   void* callback, void* data) {
  tool = kind == 7 && count == 0 ? callback : NULL;
  return 0;
}

void start_sdk(int is_later_version) {
  const char* client[2] = {NULL};
  struct Configuration* (*configure)(uint32_t, const char*, uint32_t, const char**) =
      dlsym(dlopen(getenv("ROCP_TOOL_LIBRARIES"), RTLD_LAZY), "rocprofiler_configure");
  configure(is_later_version ? 10000 : 500, "", 0, client)->initialize(NULL, NULL);
  has_longer_records = is_later_version;
  tracer = NULL;
}

static uint64_t report(int call, const char* message, uint64_t range) {
  uint64_t data[2] = {(uintptr_t)message, range};
  if (tracer != NULL) tracer(0, call, data);
  for (int phase = 1; phase <= 2 && tool != NULL; ++phase) {
    struct Marker marker = {sizeof marker, message != NULL ? data[0] : range, 0, phase == 2 ? range : 0};
    if (has_longer_records) {
      ((void (*)(struct LongerRecord, void*, void*))tool)(
          (struct LongerRecord){0, 1, {1, 0, 7}, 7, call, phase, &marker}, NULL, NULL);
    } else {
      ((void (*)(struct Record, void*, void*))tool)((struct Record){0, 1, {1, 0}, 7, call, phase, &marker}, NULL, NULL);
    }
  }
  return range;
}

static uint64_t ranges;
void roctxMarkA(const char* message) { report(0, message, 0); }
int roctxRangePushA(const char* message) { return (int)report(1, message, 0); }
int roctxRangePop(void) { return (int)report(2, NULL, 0); }
uint64_t roctxRangeStartA(const char* message) { return report(3, message, ++ranges); }
void roctxRangeStop(uint64_t range) { report(4, NULL, range); }
