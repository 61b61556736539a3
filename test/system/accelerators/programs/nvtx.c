// Each way to make a range or a mark. It prints what the calls give, which must be as without a tool.
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static void* end_range(void* range) {
  nvtxRangeEnd(*(nvtxRangeId_t*)range);
  return NULL;
}

int main(void) {
  nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "driver");
  printf("%d\n", nvtxRangePushA("outer"));
  nvtxMarkW(L"\u00e9\u20ac");
  printf("%d\n", nvtxRangePop());
  nvtxRangePop();

  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangePushEx(domain, &event);
  nvtxRangePushW(L"across");
  nvtxDomainRangePop(domain);
  nvtxRangePop();

  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = "handed over";
  nvtxRangeId_t range = nvtxRangeStartEx(&event);
  pthread_t other;
  pthread_create(&other, NULL, end_range, &range);
  pthread_join(other, NULL);
  event.messageType = NVTX_MESSAGE_UNKNOWN;
  nvtxDomainMarkEx(domain, &event);
  nvtxDomainDestroy(domain);
  return 0;
}
