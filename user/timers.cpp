// The calls of hpctrace.h, as the recorder serves them.
#include "user/timers.hpp"

#include <dlfcn.h>

#include "core/recorder/control.hpp"
#include "core/recorder/misuse.hpp"
#include "core/recorder/name_table.hpp"
#include "core/support/text.hpp"
#include "core/support/utf8.hpp"
#include "user/ranges.hpp"
#include "user/regions.hpp"

namespace hpctrace::user {
namespace {

// A library may call init and finalize inside its host's pair.
constinit std::atomic<int> open_inits = 0;

void sample_counter(const char* text, double value) noexcept {
  if (!start_timers()) return;
  if (const Name& name = counter_names().find(text); name.is_selected) record(counter, name.shown, value);
}

void register_thread() noexcept {
  if (start_timers()) this_thread();
}

template <bool paused>
void set_paused() noexcept {
  if (start_timers()) set_paused_by_program(paused);
}

void flush() noexcept {
  const KeepErrno kept;
  flush_records();
}

int set_option(const char* option, const char* value) noexcept {
  const KeepErrno kept;
  try {
    if (option == nullptr || value == nullptr) throw Error("Pass two strings.");
    preset(option, value);
    return 1;
  } catch (const std::exception& error) {
    say("hpctrace_set_option ignores '" + printable(option != nullptr ? option : "(null)") + "'. " + error.what());
    return 0;
  }
}

int init() noexcept {
  ++open_inits;
  register_thread();
  return start_timers() ? 1 : 0;
}

void finalize() noexcept {
  if (--open_inits > 0) return;
  open_inits = 0;
  if (!may_record_again()) return;
  const KeepErrno kept;
  while (has_open_region()) pop_region();
  // To end one rank's trace before MPI_Finalize would leave its last messages unmatched.
  const bool has_mpi = dlsym(RTLD_DEFAULT, "PMPI_Init") != nullptr;
  dlerror();
  has_mpi ? flush_records() : end_process();
}

template <NameTable& (*table)()>
const char* keep_name(const char* name) noexcept {
  return start_timers() ? table().find(name).given.c_str() : "";
}

void pop_if_open() noexcept {
  if (has_open_region()) pop_region();
}

constexpr Timers timers{.api = {.begin = begin_region,
                                .end = end_region,
                                .pop = pop_region,
                                .counter = sample_counter,
                                .metadata = add_metadata,
                                .register_thread = register_thread,
                                .name_thread = name_thread,
                                .pause = set_paused<true>,
                                .resume = set_paused<false>,
                                .flush = flush,
                                .set_option = set_option,
                                .init = init,
                                .finalize = finalize},
                        .keep_region_name = keep_name<region_names>,
                        .keep_counter_name = keep_name<counter_names>,
                        .pop_if_open = pop_if_open};

}  // namespace

void add_metadata(const char* key, const char* value) noexcept {
  if (!start_timers()) return;
  const Uninterrupted guard;
  const std::string valid_key = valid_text(bounded(key));
  const std::string valid_value = valid_text(bounded(value));
  Definitions().add(metadata, valid_key, valid_value);
}

void name_thread(const char* name) noexcept {
  if (!start_timers()) return;
  const KeepErrno kept;
  this_thread().add_during_pause(thread_name, valid_text(bounded(name)));
}

}  // namespace hpctrace::user

extern "C" [[gnu::visibility("default")]] const hpctrace::user::Timers* hpctrace_open_timers() {
  return &hpctrace::user::timers;
}
