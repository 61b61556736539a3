// The back end for CUDA. The driver opens it as it starts, through CUDA_INJECTION64_PATH.
#include <cupti.h>
#include <fmt/format.h>

#include <cstdlib>
#include <vector>

#include "gpu/device_log.hpp"

namespace hpctrace::gpu {
namespace {

// CUPTI hands a buffer over by itself only when it is full, so its size bounds what a kill loses: about 300 kernels.
constexpr std::size_t buffer_size = std::size_t{64} << 10;
constexpr std::uint32_t flush_period_ms = 200;
constexpr std::uint64_t longest_unflushed_ns = 1'000'000'000;

// A record's later versions only add to its end, so these serve for each CUPTI that has them.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using FillRecord = CUpti_ActivityMemset4;

DeviceLog* the_log = nullptr;
constinit std::atomic<std::uint64_t> last_flush = 0;
constinit std::array<Call, CUPTI_DRIVER_TRACE_CBID_SIZE> driver_calls{};
constinit std::array<Call, CUPTI_RUNTIME_TRACE_CBID_SIZE> runtime_calls{};

void check(CUptiResult result) {
  const char* reason = "an unknown error";
  if (result == CUPTI_SUCCESS) return;
  cuptiGetResultString(result, &reason);
  throw Error(result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                  ? "another tool has CUPTI, which takes only one. Run without that tool."
                  : fmt::format("CUPTI answers {}. 'hpctrace doctor' checks the driver.", reason));
}

const char* copy_name(std::uint8_t kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "copy to the device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "copy to the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "copy within the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "copy between devices";
    default: return "copy within the device";
  }
}

std::optional<Activity> activity_of(const CUpti_Activity* any) {
  const auto of = [](const auto* record, Operation kind, const char* name, std::uint64_t bytes) {
    return Activity{kind,          name,       record->correlationId, record->deviceId, record->streamId, bytes,
                    record->start, record->end};
  };
  const auto of_copy = [&](const auto* record) {
    return of(record, Operation::copy, copy_name(record->copyKind), record->bytes);
  };
  switch (any->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto* kernel = reinterpret_cast<const KernelRecord*>(any);
      return of(kernel, Operation::kernel, kernel->name != nullptr ? kernel->name : "(unnamed)", 0);
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: return of_copy(reinterpret_cast<const CopyRecord*>(any));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return of_copy(reinterpret_cast<const PeerCopyRecord*>(any));
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto* fill = reinterpret_cast<const FillRecord*>(any);
      return of(fill, Operation::fill, "memset", fill->bytes);
    }
    default: return std::nullopt;
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_size));
  *size = *buffer != nullptr ? buffer_size : 0;
  *most_records = 0;  // As many as fit.
}

void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t used) {
  std::vector<Activity> activities;
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    const std::optional<Activity> one = activity_of(record);
    if (!one) continue;
    // It was still running at the last flush, or the device had no memory for its times.
    if (one->begin == 0 || one->end < one->begin) {
      ++dropped;
    } else {
      activities.push_back(*one);
    }
  }
  the_log->add(activities);
  std::free(buffer);
  if (dropped != 0 && may_record_again())
    warn(fmt::format("CUPTI has no times for {} of the device's operations, so the trace lacks them.", dropped));
}

void on_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details) {
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  const Call call = domain == CUPTI_CB_DOMAIN_DRIVER_API ? driver_calls.at(id) : runtime_calls.at(id);
  if (data.callbackSite == CUPTI_API_ENTER)
    return the_log->enter(call, data.functionName, data.correlationId, __builtin_return_address(0));
  // The device has just caught up, so even a buffer that is not full is likely to be complete.
  if (!the_log->leave() || call != Call::sync || !may_record_again() || !the_log->takes_activities()) return;
  if (const std::uint64_t now = device_clock(); now - last_flush > longest_unflushed_ns) {
    last_flush = now;
    cuptiActivityFlushAll(0);
  }
}

void follow(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain, std::span<Call> calls) {
  for (CUpti_CallbackId id = 1; id < calls.size(); ++id) {
    const char* name = nullptr;
    if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
    calls[id] = meaning_of(name);
    // It refuses the ids of functions that are long gone.
    if (calls[id] != Call::other) cuptiEnableCallback(1, subscriber, domain, id);
  }
}

void flush_at_exit() {
  if (may_record_again()) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void start_cupti() {
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cuptiSubscribe(&subscriber, on_call, nullptr));
  follow(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, runtime_calls);
  follow(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, driver_calls);
  if (!the_log->takes_activities()) throw Error("direct mode has only the host's calls. Set HPCTRACE_MODE=collector.");
  // The clock must come before any kind is enabled. The kind KERNEL would run kernels one at a time.
  check(cuptiActivityRegisterTimestampCallback(device_clock));
  check(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer));
  for (const CUpti_ActivityKind kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET})
    check(cuptiActivityEnable(kind));
  check(cuptiActivityFlushPeriod(flush_period_ms));
  last_flush = device_clock();
  static_cast<void>(std::atexit(flush_at_exit));
}

}  // namespace
}  // namespace hpctrace::gpu

// It always succeeds, since the program must run on.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace hpctrace;
  static constinit std::atomic<bool> has_started = false;
  if (has_started.exchange(true)) return 1;
  const Uncancelled guard;
  gpu::the_log = gpu::DeviceLog::open();
  try {
    if (gpu::the_log != nullptr) gpu::start_cupti();
  } catch (const std::exception& error) {
    warn(std::string("the work of CUDA devices is not recorded: ") + error.what());
  }
  return 1;
}

// For `hpctrace doctor`.
extern "C" [[gnu::visibility("default")]] int hpctrace_cuda_version() { return CUDA_VERSION; }
