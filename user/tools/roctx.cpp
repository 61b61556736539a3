// ROCTx's tool, for libroctx64 and for the ROCTx of rocprofiler-sdk. The few types of both stand here, so that the
// build needs no ROCm.
#include <dlfcn.h>

#include <cstring>

#include "core/support/text.hpp"
#include "user/ranges.hpp"

namespace hpctrace::user {
namespace {

// Both libraries number their calls alike.
enum class Call : std::uint8_t { mark, push, pop, start, stop };

constinit std::uint16_t pushed_ranges = 0;  // Its address is their owner.

void add_call(std::uint32_t call, const char* message, std::uint64_t range, const void* from) {
  if (call > static_cast<std::uint32_t>(Call::stop)) return;
  const char* name = message != nullptr ? message : "(unnamed)";
  switch (static_cast<Call>(call)) {
    case Call::mark: return mark(name, from);
    case Call::push: return begin_range(owner_at(&pushed_ranges), name, from);
    case Call::pop: return end_range(owner_at(&pushed_ranges));
    case Call::start: return begin_range(RangeOwner{range << 2 | 3}, name, from);
    case Call::stop: return end_shared_range(RangeOwner{range << 2 | 3});
  }
}

struct TracerData {
  const char* message;
  std::uint64_t range;
};

struct MarkerData {
  std::uint64_t size;
  union {
    const char* message;
    std::uint64_t range;
  } first_argument;
  std::uint64_t second_argument;
  std::uint64_t result;
};

struct MarkerCall {
  std::int32_t kind;
  std::uint32_t call;
  std::int32_t phase;
  const MarkerData* data;
};
constexpr std::int32_t marker_calls = 7;

// A context, a thread, a correlation id of two words or in later versions three, and a MarkerCall.
using TracingRecord = std::array<std::uint64_t, 8>;

void on_marker(TracingRecord words, void* /*user_data*/, void* /*tool_data*/) {
  MarkerCall record{};
  std::memcpy(&record, &words[5], sizeof record);
  if (record.kind != marker_calls) std::memcpy(&record, &words[4], sizeof record);
  constexpr std::int32_t exit_phase = 2;
  if (record.phase != exit_phase) return;
  const auto& argument = record.data->first_argument;
  const bool stops = record.call == static_cast<std::uint32_t>(Call::stop);
  add_call(record.call, argument.message, stops ? argument.range : record.data->result, __builtin_return_address(0));
}

void* sdk = nullptr;

template <class... Arguments>
bool ask_sdk(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(sdk, name));
  return function != nullptr && function(arguments...) == 0;
}

int start_tracing(void* /*finalize*/, void* /*tool_data*/) {
  std::uint64_t context = 0;
  if (ask_sdk("rocprofiler_create_context", &context) &&
      ask_sdk("rocprofiler_configure_callback_tracing_service", context, marker_calls, nullptr, std::size_t{},
              &on_marker, nullptr) &&
      ask_sdk("rocprofiler_start_context", context))
    return 0;
  say("rocprofiler-sdk refuses to pass ROCTx's calls on, so they are not recorded.");
  return -1;
}

struct Configuration {
  std::size_t size;
  int (*initialize)(void* finalize, void* tool_data);
  void (*finalize)(void* tool_data);
  void* tool_data;
};

}  // namespace

// For roctxRegisterTracerCallback.
extern "C" [[gnu::visibility("default")]] int hpctrace_on_roctx(int /*domain*/, std::uint32_t call, const void* data) {
  const auto& [message, range] = *static_cast<const TracerData*>(data);
  add_call(call, message, range, __builtin_return_address(0));
  return 0;
}

// `version` is 10000 x major + 100 x minor + patch.
extern "C" [[gnu::visibility("default")]] void* rocprofiler_configure(std::uint32_t version, const char* /*runtime*/,
                                                                      std::uint32_t /*priority*/,
                                                                      const char** client_name) {
  static constinit Configuration configuration{sizeof(Configuration), start_tracing, nullptr, nullptr};
  Dl_info caller{};
  if (version >= 20000 || dladdr(__builtin_return_address(0), &caller) == 0) {
    say("this rocprofiler-sdk is newer than hpctrace knows, so ROCTx's calls are not recorded.");
    return nullptr;
  }
  sdk = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  *client_name = "hpctrace";
  return &configuration;
}

}  // namespace hpctrace::user
