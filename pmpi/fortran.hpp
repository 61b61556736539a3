// Fortran calls.
//
// A Fortran wrapper only notes the function and the Fortran call site, then lets MPI's own binding run. The binding
// converts the arguments and calls the C function, as MPI_... or as PMPI_..., and the C wrapper records that call.
// So every binding gets C's fields and C's matching, and nothing is recorded twice.
#pragma once

#include <utility>

#include "pmpi/arguments.hpp"
#include "pmpi/call.hpp"

namespace hpctrace::pmpi {

// Bindings of the same function: mpif.h and `use mpi`, then mpi_f08's four forms.
inline constexpr auto fortran_suffixes =
    std::to_array<std::string_view>({"_", "_f08_", "_f08ts_", "_f08_large_", "_f08ts_large_"});

// Which name of a function the program has called. A PMPI layer that is ahead of us comes in by the profiling names.
// Its C calls take the same way as Fortran's, with `profiling_wrapper` as their binding.
enum class CalledAs : std::uint8_t { fortran, fortran_profiling, c_profiling };

struct Binding {
  unsigned function;
  void* code;
  CalledAs name;
  const void* layer;  // That layer's own definition of the function, or null.
};

// The entry point to give the loader for one binding. Null if there is no room for more.
void* binding_entry(const Binding& binding) noexcept;

// Points the PMPI_... imports of MPI's Fortran libraries at our wrappers.
void intercept_fortran_bindings();

extern constinit std::array<void*, max_functions> profiling_functions;

// Runs the binding that this thread's Fortran wrapper has put off. Returns its error code.
int run_own_binding(std::size_t argument_count);

template <class T>
T from_fortran(void* argument) noexcept {
#if defined(OPEN_MPI)
  if constexpr (std::is_same_v<T, MPI_Comm>) return PMPI_Comm_f2c(*static_cast<MPI_Fint*>(argument));
  if constexpr (std::is_same_v<T, MPI_Datatype>) return PMPI_Type_f2c(*static_cast<MPI_Fint*>(argument));
  if constexpr (std::is_same_v<T, MPI_Win>) return PMPI_Win_f2c(*static_cast<MPI_Fint*>(argument));
#endif
  if constexpr (!std::is_pointer_v<T>) {
    return static_cast<T>(*static_cast<int*>(argument));
  } else if constexpr (std::is_pointer_v<std::remove_pointer_t<T>> || std::is_same_v<T, const char*>) {
    return nullptr;  // Fortran's handles are smaller than C's, and its strings have no end mark.
  } else {
    return reinterpret_cast<T>(argument);
  }
}

template <unsigned index, auto wrapper>
struct FortranPaths;

template <unsigned index, class Result, class... Arguments, Result (*wrapper)(Arguments...)>
struct FortranPaths<index, wrapper> {
  static Result through_profiling_name(Arguments... arguments) {
    auto* target = reinterpret_cast<decltype(wrapper)>(profiling_functions[index]);
    if (is_awaited_by_fortran(index))
      thread_state.next_override = reinterpret_cast<void*>(std::exchange(target, wrapper));
    return target(arguments...);
  }

  // For a binding that never calls C: the C wrapper records around the binding instead.
  static void around_own_binding(const FortranArguments& arguments) {
    thread_state.next_override =
        reinterpret_cast<void*>(+[](Arguments...) { return run_own_binding(sizeof...(Arguments)); });
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      wrapper(from_fortran<Arguments>(arguments[i])...);
    }(std::index_sequence_for<Arguments...>{});
  }
};

template <unsigned index, auto wrapper, bool has_own_fortran>
Function describe(const char* name, const Declaration& enter, const Declaration& exit, bool is_query) noexcept {
  using Paths = FortranPaths<index, wrapper>;
  Function function{name,
                    reinterpret_cast<void*>(wrapper),
                    reinterpret_cast<void*>(Paths::through_profiling_name),
                    nullptr,
                    &enter,
                    &exit,
                    is_query};
  if constexpr (has_own_fortran) function.around_own_binding = Paths::around_own_binding;
  return function;
}

}  // namespace hpctrace::pmpi
