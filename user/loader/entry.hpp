// The part of the user's API that lies in libhpctrace.so, and so may use only libc.
#pragma once

#include <atomic>

#include "user/timers.hpp"

#define HPCTRACE_EXPORTED extern "C" [[gnu::visibility("default")]]

namespace hpctrace::user {

inline constexpr const char* library_name = "libhpctrace-user.so";

// Loads the library on first use. Null if it is missing, and while another tool serves a call that we passed on:
// that tool may implement one of its interfaces by another, and the call must be recorded once.
const Timers* timers();

// Calls a member of the stubs' table, if there is one to call.
template <auto member, class... Arguments>
void record(Arguments... arguments) {
  if (const Timers* found = timers()) (found->api.*member)(arguments...);
}

// The definition that our function `own` hides, in a real TAU or another PerfStubs tool. Null if there is none.
void* find_hidden_definition(const char* name);

template <auto own>
auto hidden_by(const char* name) {
  static constinit std::atomic<void*> function = nullptr;
  static constinit std::atomic<bool> has_looked = false;
  if (!has_looked) {
    function = find_hidden_definition(name);
    has_looked = true;
  }
  return reinterpret_cast<decltype(own)>(function.load());
}

// Marks this thread as being inside the other tool.
class InOtherTool {
 public:
  InOtherTool();
  InOtherTool(const InOtherTool&) = delete;
  InOtherTool& operator=(const InOtherTool&) = delete;
  ~InOtherTool();
};

// Calls the definition that `own` hides. Gives zero if there is none.
template <auto own, class... Arguments>
auto pass_on(const char* name, Arguments... arguments) {
  const auto other = hidden_by<own>(name);
  if (other == nullptr) return decltype(own(arguments...))();
  const InOtherTool inside;
  return other(arguments...);
}

}  // namespace hpctrace::user
