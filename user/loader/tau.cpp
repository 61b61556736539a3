// What TAU's timer stubs look up with dlsym. Each call also goes on to a real TAU, if one is loaded.
#include <unistd.h>

#include "core/support/system_calls.hpp"
#include "user/loader/entry.hpp"

namespace hpctrace::user {

HPCTRACE_EXPORTED int Tau_start(const char* name) {
  record<&hpctrace_api::begin>(name, __builtin_return_address(0));
  return pass_on<Tau_start>(__func__, name);
}

HPCTRACE_EXPORTED int Tau_stop(const char* name) {
  record<&hpctrace_api::end>(name);
  return pass_on<Tau_stop>(__func__, name);
}

// Despite its name, it stops the innermost timer only.
HPCTRACE_EXPORTED int Tau_global_stop() {
  if (const Timers* found = timers()) found->pop_if_open();
  return pass_on<Tau_global_stop>(__func__);
}

HPCTRACE_EXPORTED int Tau_trigger_context_event(const char* name, double value) {
  record<&hpctrace_api::counter>(name, value);
  return pass_on<Tau_trigger_context_event>(__func__, name, value);
}

HPCTRACE_EXPORTED int Tau_metadata(const char* key, const char* value) {
  record<&hpctrace_api::metadata>(key, value);
  return pass_on<Tau_metadata>(__func__, key, value);
}

HPCTRACE_EXPORTED int Tau_register_thread() {
  record<&hpctrace_api::register_thread>();
  return pass_on<Tau_register_thread>(__func__);
}

// As in TAU: 0 for the main thread, and small numbers for the others.
HPCTRACE_EXPORTED int Tau_get_thread() {
  if (hidden_by<Tau_get_thread>(__func__) != nullptr) return pass_on<Tau_get_thread>(__func__);
  static constinit std::atomic<int> others = 0;
  static constinit thread_local int number = -1;
  if (number < 0) number = thread_id() == getpid() ? 0 : ++others;
  return number;
}

HPCTRACE_EXPORTED int Tau_dump_prefix(const char* prefix) {
  record<&hpctrace_api::flush>();
  return pass_on<Tau_dump_prefix>(__func__, prefix);
}

// Recording starts with the first event, and a thread's row needs no timer around it.
HPCTRACE_EXPORTED int Tau_init(int argc, char** argv) { return pass_on<Tau_init>(__func__, argc, argv); }
HPCTRACE_EXPORTED int Tau_create_top_level_timer_if_necessary() {
  return pass_on<Tau_create_top_level_timer_if_necessary>(__func__);
}

// Some stubs pass a process id. The rank comes from the launcher and MPI.
HPCTRACE_EXPORTED int Tau_set_node(int node) { return pass_on<Tau_set_node>(__func__, node); }

// A library calls these when it is done, which may be long before the program is. The trace ends with the process.
HPCTRACE_EXPORTED int Tau_exit(const char* message) { return pass_on<Tau_exit>(__func__, message); }
HPCTRACE_EXPORTED int Tau_profile_exit_all_threads() { return pass_on<Tau_profile_exit_all_threads>(__func__); }
HPCTRACE_EXPORTED int Tau_profile_exit_all_tasks() { return pass_on<Tau_profile_exit_all_tasks>(__func__); }
HPCTRACE_EXPORTED void Tau_destructor_trigger() { pass_on<Tau_destructor_trigger>(__func__); }

}  // namespace hpctrace::user
