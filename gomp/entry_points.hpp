// The functions of libgomp that we stand in for.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string>
#include <utility>

namespace hpctrace::gomp {

// One copy of libgomp. Python's wheels each bring their own.
struct Runtime {
  std::string path;
  std::uintptr_t address = 0;
  bool is_loaded = true;
  mutable std::atomic<bool> is_in_trace = false;

  // Its omp_get_ functions. The last three are null in an old one.
  int (*thread_num)() = nullptr;
  int (*num_threads)() = nullptr;
  int (*max_threads)() = nullptr;
  void (*schedule)(unsigned* kind, int* chunk) = nullptr;
  int (*team_num)() = nullptr;
  int (*num_teams)() = nullptr;
  int (*place_num)() = nullptr;
};

struct Binding {
  const Runtime* runtime = nullptr;
  std::uintptr_t function = 0;
};

// One call from the program. A handler takes this, and then the arguments of libgomp's function.
struct Call {
  const Binding* binding;
  const void* return_address;

  [[nodiscard]] const Runtime& runtime() const { return *binding->runtime; }

  // Calls libgomp. No frame of ours around this is noexcept, since the thread may leave by pthread_exit.
  template <class Result = void, class... Arguments>
  Result pass_on(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(binding->function)(arguments...);
  }
};

// Functions with libgomp's signature. Each calls the handler with a binding of its own.
template <auto handler, class Signature = decltype(handler)>
class Thunks;

template <auto handler, class Result, class... Arguments>
class Thunks<handler, Result (*)(Call, Arguments...)> {
 public:
  // Null if all are taken.
  static void* bind(const Binding& wanted) {
    static constexpr auto functions = []<std::size_t... index>(std::index_sequence<index...>) {
      return std::array{&thunk<index>...};
    }(std::make_index_sequence<count>());
    for (const bool takes_new : {false, true}) {
      for (std::size_t index = 0; index < count; ++index) {
        Binding& binding = bindings_[index];
        if (takes_new && (binding.runtime == nullptr || !binding.runtime->is_loaded)) binding = wanted;
        if (binding.runtime == wanted.runtime && binding.function == wanted.function)
          return reinterpret_cast<void*>(functions[index]);
      }
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t count = 16;

  template <std::size_t index>
  static Result thunk(Arguments... arguments) {
    return handler({&bindings_[index], __builtin_return_address(0)}, arguments...);
  }

  static inline constinit std::array<Binding, count> bindings_{};
};

struct EntryPoint {
  std::string_view names;  // Separated by spaces.
  void* (*bind)(const Binding&);
};

template <auto handler>
constexpr EntryPoint handled_by(std::string_view names) {
  return {names, Thunks<handler>::bind};
}

std::span<const EntryPoint> region_entry_points();
std::span<const EntryPoint> worksharing_entry_points();
std::span<const EntryPoint> task_entry_points();
std::span<const EntryPoint> lock_entry_points();
std::span<const EntryPoint> target_entry_points();

}  // namespace hpctrace::gomp
