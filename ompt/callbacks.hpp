// What the files of callbacks share.
#pragma once

#include <omp-tools.h>

#include <string>

#include "core/recorder/openmp.hpp"
#include "core/stacks/calls.hpp"

namespace hpctrace::omp {

// Asks the runtime for callbacks, and remembers its answers.
class Registry {
 public:
  explicit Registry(ompt_function_lookup_t runtime_lookup)
      : lookup_(runtime_lookup), set_callback_(find<ompt_set_callback_t>("ompt_set_callback")) {}

  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(lookup_(name));
  }

  // `Signature` is OMPT's type for the callback, so that the compiler checks ours against it.
  template <class Signature>
  void add(ompt_callbacks_t which, const char* name, Signature callback) {
    const bool granted = set_callback_(which, reinterpret_cast<ompt_callback_t>(callback)) > ompt_set_impossible;
    (granted ? granted_ : refused_).append(" ").append(name);
  }

  [[nodiscard]] const std::string& granted() const { return granted_; }
  [[nodiscard]] const std::string& refused() const { return refused_; }

 private:
  ompt_function_lookup_t lookup_;
  ompt_set_callback_t set_callback_;
  std::string granted_;
  std::string refused_;
};

void register_regions(Registry& registry);
void register_tasks(Registry& registry);
void register_locks(Registry& registry);
void register_target(Registry& registry);

// From region callbacks, which OMPT shares with task constructs.
void on_task_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, const void* call_site) noexcept;

// The data of a region or task is its id, and above that the path from which other threads go on. For an implicit
// task, the top bit adds that a `single` encloses its region.
inline constexpr Id inside_single = Id{1} << 63;
inline constexpr unsigned id_bits = 63 - stacks::path_bits;
inline Id id_of(const ompt_data_t* data) noexcept { return data != nullptr ? data->value % (Id{1} << id_bits) : 0; }
inline stacks::PathId path_of(const ompt_data_t* data) noexcept {
  return data != nullptr ? static_cast<stacks::PathId>((data->value & ~inside_single) >> id_bits) : 0;
}

// Gives a new region or task its data, and returns its site.
[[gnu::always_inline]] inline Site name_construct(ompt_data_t* data, const void* call_site, bool may_move) noexcept {
  const Site path = stacks::path_of_call(call_site);
  data->value = next_id() | (may_move ? Id{stacks::path_to_continue(path)} << id_bits : 0);
  return call_site != nullptr ? path : Site{};
}

// For the callbacks that stand for either end of a slice, or for both.
template <class... Fields>
[[gnu::always_inline]] inline void record_end(ompt_scope_endpoint_t endpoint, const Event<Fields...>& enter,
                                              const Event<>& exit,
                                              const std::type_identity_t<Fields>&... values) noexcept {
  if (endpoint != ompt_scope_end) record(enter, values...);
  if (endpoint != ompt_scope_begin) record(exit);
}

}  // namespace hpctrace::omp
