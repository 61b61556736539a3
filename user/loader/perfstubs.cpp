// The tool's side of PerfStubs. Each call also goes on to another such tool, if one is loaded.
#include <cstdint>
#include <cstdlib>

#include "user/loader/entry.hpp"

namespace hpctrace::user {
namespace {

// A timer or counter as we hand it out beside another tool. Without one, the kept name alone is the handle.
struct SharedHandle {
  const char* name;
  void* others;
};

void* make_handle(bool is_shared, SharedHandle parts) {
  if (!is_shared) return const_cast<char*>(parts.name);
  auto* handle = static_cast<SharedHandle*>(std::malloc(sizeof parts));  // PerfStubs has no call that frees one.
  if (handle != nullptr) *handle = parts;
  return handle;
}

SharedHandle parts_of(bool is_shared, void* handle) {
  if (is_shared && handle != nullptr) return *static_cast<SharedHandle*>(handle);
  return {static_cast<const char*>(handle), nullptr};
}

// The answers to queries: some counts, then some arrays. We keep no totals while the program runs, so ours are empty.
template <std::size_t counts, std::size_t arrays>
struct Answer {
  unsigned count[counts];
  void* array[arrays];
};
using TimerData = Answer<3, 3>;
using CounterData = Answer<2, 6>;
using Metadata = Answer<1, 2>;

template <auto own, class Data>
void answer(const char* name, Data* data) {
  if (data != nullptr) *data = {};
  pass_on<own>(name, data);
}

}  // namespace

HPCTRACE_EXPORTED void* ps_tool_timer_create(const char* name);
HPCTRACE_EXPORTED void* ps_tool_create_counter(const char* name);

static bool shares_timers() { return hidden_by<ps_tool_timer_create>("ps_tool_timer_create") != nullptr; }
static bool shares_counters() { return hidden_by<ps_tool_create_counter>("ps_tool_create_counter") != nullptr; }

void* ps_tool_timer_create(const char* name) {
  const Timers* found = timers();
  return make_handle(shares_timers(), {found != nullptr ? found->keep_region_name(name) : "",
                                       pass_on<ps_tool_timer_create>(__func__, name)});
}

HPCTRACE_EXPORTED void ps_tool_timer_start(void* timer) {
  const SharedHandle parts = parts_of(shares_timers(), timer);
  record<&hpctrace_api::begin>(parts.name, __builtin_return_address(0));
  pass_on<ps_tool_timer_start>(__func__, parts.others);
}

HPCTRACE_EXPORTED void ps_tool_timer_stop(void* timer) {
  const SharedHandle parts = parts_of(shares_timers(), timer);
  record<&hpctrace_api::end>(parts.name);
  pass_on<ps_tool_timer_stop>(__func__, parts.others);
}

HPCTRACE_EXPORTED void ps_tool_start_string(const char* name) {
  record<&hpctrace_api::begin>(name, __builtin_return_address(0));
  pass_on<ps_tool_start_string>(__func__, name);
}

HPCTRACE_EXPORTED void ps_tool_stop_string(const char* name) {
  record<&hpctrace_api::end>(name);
  pass_on<ps_tool_stop_string>(__func__, name);
}

HPCTRACE_EXPORTED void ps_tool_stop_current() {
  record<&hpctrace_api::pop>();
  pass_on<ps_tool_stop_current>(__func__);
}

// The iteration is a counter of the same name, so that all iterations add up to one row of the report.
HPCTRACE_EXPORTED void ps_tool_dynamic_phase_start(const char* name, int iteration) {
  record<&hpctrace_api::begin>(name, __builtin_return_address(0));
  record<&hpctrace_api::counter>(name, static_cast<double>(iteration));
  pass_on<ps_tool_dynamic_phase_start>(__func__, name, iteration);
}

HPCTRACE_EXPORTED void ps_tool_dynamic_phase_stop(const char* name, int iteration) {
  record<&hpctrace_api::end>(name);
  pass_on<ps_tool_dynamic_phase_stop>(__func__, name, iteration);
}

void* ps_tool_create_counter(const char* name) {
  const Timers* found = timers();
  return make_handle(shares_counters(), {found != nullptr ? found->keep_counter_name(name) : "",
                                         pass_on<ps_tool_create_counter>(__func__, name)});
}

HPCTRACE_EXPORTED void ps_tool_sample_counter(void* counter, double value) {
  const SharedHandle parts = parts_of(shares_counters(), counter);
  record<&hpctrace_api::counter>(parts.name, value);
  pass_on<ps_tool_sample_counter>(__func__, parts.others, value);
}

HPCTRACE_EXPORTED void ps_tool_set_parameter(const char* name, std::int64_t value) {
  record<&hpctrace_api::counter>(name, static_cast<double>(value));
  pass_on<ps_tool_set_parameter>(__func__, name, value);
}

HPCTRACE_EXPORTED void ps_tool_set_metadata(const char* key, const char* value) {
  record<&hpctrace_api::metadata>(key, value);
  pass_on<ps_tool_set_metadata>(__func__, key, value);
}

HPCTRACE_EXPORTED void ps_tool_register_thread() {
  record<&hpctrace_api::register_thread>();
  pass_on<ps_tool_register_thread>(__func__);
}

HPCTRACE_EXPORTED void ps_tool_pause_measurement() {
  record<&hpctrace_api::pause>();
  pass_on<ps_tool_pause_measurement>(__func__);
}

HPCTRACE_EXPORTED void ps_tool_resume_measurement() {
  record<&hpctrace_api::resume>();
  pass_on<ps_tool_resume_measurement>(__func__);
}

HPCTRACE_EXPORTED void ps_tool_dump_data() {
  record<&hpctrace_api::flush>();
  pass_on<ps_tool_dump_data>(__func__);
}

// Each library calls these for itself. Recording starts with the first event and ends with the process.
HPCTRACE_EXPORTED void ps_tool_initialize() { pass_on<ps_tool_initialize>(__func__); }
HPCTRACE_EXPORTED void ps_tool_finalize() { pass_on<ps_tool_finalize>(__func__); }

HPCTRACE_EXPORTED void ps_tool_get_timer_data(void* data) {
  answer<ps_tool_get_timer_data>(__func__, static_cast<TimerData*>(data));
}
HPCTRACE_EXPORTED void ps_tool_get_counter_data(void* data) {
  answer<ps_tool_get_counter_data>(__func__, static_cast<CounterData*>(data));
}
HPCTRACE_EXPORTED void ps_tool_get_metadata(void* data) {
  answer<ps_tool_get_metadata>(__func__, static_cast<Metadata*>(data));
}
HPCTRACE_EXPORTED void ps_tool_free_timer_data(void* data) { pass_on<ps_tool_free_timer_data>(__func__, data); }
HPCTRACE_EXPORTED void ps_tool_free_counter_data(void* data) { pass_on<ps_tool_free_counter_data>(__func__, data); }
HPCTRACE_EXPORTED void ps_tool_free_metadata(void* data) { pass_on<ps_tool_free_metadata>(__func__, data); }

}  // namespace hpctrace::user
