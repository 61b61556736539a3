// One call of an MPI function, from its wrapper's point of view.
#pragma once

#include "core/events/mpi.hpp"
#include "core/recorder/recorder.hpp"
#include "core/stacks/calls.hpp"
#include "pmpi/imports.hpp"

namespace hpctrace::pmpi {

// What each wrapper passes the call on to: MPI, or another PMPI tool.
extern constinit std::array<void*, max_functions> next_functions;

// A Fortran call whose binding has not yet reached the C function.
struct FortranCall {
  const void* site = nullptr;
  unsigned function = 0;
};

struct ThreadState {
  unsigned open_calls = 0;
  FortranCall fortran;
  void* next_override = nullptr;  // For the next C wrapper, in place of its entry in `next_functions`.
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadState thread_state;

class Call {
 public:
  Call(unsigned function, const void* return_address) noexcept
      : function_(function), site_(return_address), next_(next_functions[function]) {
    if (thread_state.open_calls++ != 0) [[unlikely]] {
      const Origin origin = find_origin(function, return_address);
      site_ = origin.site;
      next_ = origin.next;
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { --thread_state.open_calls; }

  template <class Signature>
  [[nodiscard]] Signature* next() const noexcept {
    return reinterpret_cast<Signature*>(next_);
  }
  // MPI made the call itself, on the way through another.
  [[nodiscard]] bool is_internal() const noexcept { return site_ == nullptr; }
  [[nodiscard]] bool is_wanted() const noexcept { return hpctrace::is_wanted(enter_id(function_)); }
  [[nodiscard]] bool is_filtered() const noexcept { return gate.filtered[enter_id(function_)] != 0; }
  // Before the clock is read, so that a first call's unwinding does not count as time in MPI.
  [[gnu::always_inline]] Site find_path() noexcept { return path_ = stacks::path_of_call(site_); }
  [[nodiscard]] Site path() const noexcept { return path_; }
  [[nodiscard]] ThreadRecorder& thread() const noexcept { return *thread_; }
  [[nodiscard]] Ticks time() const noexcept { return time_; }

  void start_clock() noexcept {
    thread_ = &this_thread();
    time_ = thread_->now();
  }
  void stop_clock() noexcept { time_ = thread_->now(); }

  template <class... Fields>
  void enter(const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    start_clock();
    add(event, values...);
  }
  // Records at the last time read.
  template <class... Fields>
  void add(const Event<Fields...>& event, const std::type_identity_t<Fields>&... values) noexcept {
    write(*thread_, time_, event, values...);
  }

 private:
  struct Origin {
    const void* site;  // Null for a call that is not the program's.
    void* next;
  };
  static Origin find_origin(unsigned function, const void* return_address) noexcept;

  // Hot wrappers inline this. The others share one copy for each list of field types.
  template <class... Fields>
  static void write(ThreadRecorder& thread, Ticks time, const Event<Fields...>& event,
                    std::type_identity_t<Fields>... values) noexcept {
    thread.add(time, event, values...);
  }

  unsigned function_;
  const void* site_;
  Site path_{};
  void* next_;
  ThreadRecorder* thread_ = nullptr;
  Ticks time_{};
};

// Fortran passes only addresses and string lengths, and no MPI routine has more of them than this.
inline constexpr std::size_t max_fortran_arguments = 16;
using FortranArguments = std::array<void*, max_fortran_arguments>;

struct Function {
  const char* name;
  void* wrapper;
  // Stands in for PMPI_... where a Fortran binding calls that.
  void* profiling_wrapper;
  // Null if the Fortran bindings call the C function.
  void (*around_own_binding)(const FortranArguments&);
  const Declaration* enter;
  const Declaration* exit;
  bool is_query;  // It involves no other rank, and nothing in the trace depends on it.
};

// Generated; sorted by name.
std::span<const Function> functions();
// Its index, whatever the letter case.
std::optional<unsigned> find_function(std::string_view name);

// Whether this thread is in the Fortran binding of that function, which has yet to call it.
bool is_awaited_by_fortran(unsigned function) noexcept;

// Calls that return into this module are not the program's.
void treat_as_internal(const void* address_in_module);
bool is_internal_site(const void* return_address);
bool is_fortran_binding(std::string_view file);

}  // namespace hpctrace::pmpi
