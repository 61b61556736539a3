// Stands in for CUDA and CUPTI, on CUPTI's own headers. Its device only keeps the times at which work would run.
// It keeps to what cupti_activity.h and cupti_callbacks.h say, and aborts where a tool does not.
#include <assert.h>
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef union {
  CUpti_Activity any;
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
} Record;

static CUpti_CallbackFunc subscriber;
static char is_followed[CUPTI_CB_DOMAIN_SIZE][2048];
static CUpti_TimestampCallbackFunc tools_clock;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static char is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static int has_enabled;
static uint32_t correlations;
static uint64_t busy_until[2];
static Record* buffer;
static size_t buffer_size, used;

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return tools_clock != NULL ? tools_clock() : time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static const char* name_of(CUpti_CallbackDomain domain, uint32_t id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    return id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel     ? "cuLaunchKernel"
           : id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2  ? "cuMemcpyDtoH_v2"
           : id == CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize ? "cuCtxSynchronize"
                                                            : NULL;
  }
  return id == CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000        ? "cudaLaunchKernel"
         : id == CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020            ? "cudaMemcpy"
         : id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020 ? "cudaDeviceSynchronize"
                                                                      : NULL;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  return (*name = name_of(domain, id)) != NULL ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = "an error";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data) {
  if (subscriber != NULL || getenv("OTHER_SUBSCRIBER") != NULL) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscriber = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  is_followed[domain][id] = (char)enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc callback) {
  assert(!has_enabled);
  tools_clock = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  request = on_request;
  complete = on_complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  assert(kind != CUPTI_ACTIVITY_KIND_KERNEL && request != NULL);
  is_enabled[kind] = 1;
  has_enabled = 1;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(uint32_t milliseconds) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t* dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

// Backwards, since no order is promised.
CUptiResult cuptiActivityGetNextRecord(uint8_t* records, size_t size, CUpti_Activity** record) {
  Record* after = *record != NULL ? (Record*)*record : (Record*)(records + size);
  if (after == (Record*)records) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = &after[-1].any;
  return CUPTI_SUCCESS;
}

static void* deliver(void* unused) {
  complete(NULL, 0, (uint8_t*)buffer, buffer_size, used * sizeof(Record));
  return NULL;
}

static void deliver_on_worker(void) {
  pthread_t worker;
  pthread_create(&worker, NULL, deliver, NULL);
  pthread_join(worker, NULL);
  buffer = NULL;
  used = 0;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  for (size_t at = 0; at < used; ++at) {
    CUpti_ActivityKernel9* kernel = &buffer[at].kernel;
    if (kernel->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kernel->end <= now()) continue;
    if (flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) return CUPTI_SUCCESS;
    kernel->end = 0;
  }
  if (buffer != NULL) deliver_on_worker();
  return CUPTI_SUCCESS;
}

static void add(Record record) {
  size_t most = 0;
  if (!is_enabled[record.any.kind]) return;
  if (buffer == NULL) request((uint8_t**)&buffer, &buffer_size, &most);
  assert((uintptr_t)buffer % 8 == 0);
  buffer[used++] = record;
  if ((used + 1) * sizeof(Record) > buffer_size) deliver_on_worker();
}

static uint32_t tell(CUpti_CallbackDomain domain, uint32_t id, uint32_t correlation) {
  const CUpti_CallbackData data = {.callbackSite = correlation == 0 ? CUPTI_API_ENTER : CUPTI_API_EXIT,
                                   .functionName = name_of(domain, id),
                                   .correlationId = correlation == 0 ? ++correlations : correlation};
  if (is_followed[domain][id]) subscriber(NULL, domain, id, &data);
  return data.correlationId;
}

static void wait_for_device(void) {
  while (now() < busy_until[0] || now() < busy_until[1]) nanosleep(&(struct timespec){0, 20000}, NULL);
}

static uint64_t enqueue(int stream, uint64_t nanoseconds) {
  const uint64_t earliest = now() + 5000;
  busy_until[stream] = (busy_until[stream] > earliest ? busy_until[stream] : earliest) + nanoseconds;
  return busy_until[stream];
}

// The runtime's call and the driver's within it each have a correlation id, and a record has the driver's.
static void call(uint32_t in_runtime, uint32_t in_driver, Record* record, uint32_t* correlation, int blocks) {
  const uint32_t outer = tell(CUPTI_CB_DOMAIN_RUNTIME_API, in_runtime, 0);
  const uint32_t inner = tell(CUPTI_CB_DOMAIN_DRIVER_API, in_driver, 0);
  if (record != NULL) {
    *correlation = inner;
    const int is_kernel = record->any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    const uint64_t length = is_kernel ? record->kernel.end : record->copy.bytes;
    const uint64_t end = enqueue(is_kernel ? (int)record->kernel.streamId - 7 : 0, length);
    if (is_kernel) {
      record->kernel.start = end - length;
      record->kernel.end = end;
    } else {
      record->copy.start = end - length;
      record->copy.end = end;
    }
    add(*record);
  }
  if (blocks) wait_for_device();
  tell(CUPTI_CB_DOMAIN_DRIVER_API, in_driver, inner);
  tell(CUPTI_CB_DOMAIN_RUNTIME_API, in_runtime, outer);
}

void start_device(void) {
  const char* tool = getenv("CUDA_INJECTION64_PATH");
  if (tool != NULL) ((int (*)(void))dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
}

void launch(const char* kernel, int stream, int microseconds) {
  Record record = {.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                              .name = kernel,
                              .streamId = 7 + stream,
                              .end = 1000ULL * microseconds}};
  call(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &record,
       &record.kernel.correlationId, 0);
}

// A byte takes a nanosecond.
void copy_to_host(int bytes) {
  Record record = {.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                            .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                            .streamId = 7,
                            .bytes = bytes}};
  call(CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020, CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, &record,
       &record.copy.correlationId, 1);
}

void synchronize(void) {
  call(CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL, NULL, 1);
}
