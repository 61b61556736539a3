#include "pmpi/fortran.hpp"

#include <dlfcn.h>

#include <mutex>
#include <tuple>

#include "core/recorder/loaded_module.hpp"
#include "pmpi/linked_layer.hpp"

namespace hpctrace::pmpi {

constinit std::array<void*, max_functions> profiling_functions{};

namespace {

struct PutOff {
  const Binding* binding;
  const FortranArguments* arguments;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local const PutOff* put_off = nullptr;

template <std::size_t>
using Address = void*;

template <class Result, std::size_t... i>
Result forward(const Binding& binding, const FortranArguments& arguments, std::index_sequence<i...> /*unused*/ = {}) {
  return reinterpret_cast<Result (*)(Address<i>...)>(binding.code)(arguments[i]...);
}

using AllArguments = std::make_index_sequence<max_fortran_arguments>;

template <class Result>
[[gnu::noinline]] Result run(const Binding& binding, const void* site, const FortranArguments& arguments) {
  ThreadState& state = thread_state;
  // A binding or another tool that calls a binding is still the same call.
  if (state.open_calls != 0 && (binding.name != CalledAs::fortran || is_internal_site(site)))
    return forward<Result>(binding, arguments, AllArguments{});
  if (binding.layer != nullptr) site = site_above(binding.layer, site);
  const FortranCall outer = std::exchange(state.fortran, {.site = site, .function = binding.function});
  ++state.open_calls;
  Result result{};
  if (const auto around = functions()[binding.function].around_own_binding;
      around != nullptr && binding.name != CalledAs::c_profiling) {
    const PutOff call{&binding, &arguments};
    put_off = &call;
    around(arguments);
    put_off = nullptr;
  } else {
    result = forward<Result>(binding, arguments, AllArguments{});
  }
  --state.open_calls;
  state.fortran = outer;
  return result;
}

// Entry points that differ only in which binding they stand for, handed out as the program first calls each.
template <class Result, std::size_t capacity>
class EntryPool {
 public:
  static void* take(Binding binding) noexcept {
    static constexpr auto entries = []<std::size_t... slot>(std::index_sequence<slot...>) {
      return std::array<decltype(entry<0>(AllArguments{})), capacity>{entry<slot>(AllArguments{})...};
    }(std::make_index_sequence<capacity>{});
    const std::size_t slot = used_++;
    if (slot >= capacity) return nullptr;
    bindings_[slot] = binding;
    return reinterpret_cast<void*>(entries[slot]);
  }

 private:
  template <std::size_t slot, std::size_t... i>
  static Result enter(Address<i>... arguments) {
    return run<Result>(bindings_[slot], __builtin_return_address(0), {arguments...});
  }
  template <std::size_t slot, std::size_t... i>
  static constexpr auto entry(std::index_sequence<i...> /*unused*/) {
    return &enter<slot, i...>;
  }

  static constinit inline std::array<Binding, capacity> bindings_{};
  static constinit inline std::atomic<std::size_t> used_ = 0;
};

void* wrapper_for_import(std::string_view name, void* library) {
  if (!name.starts_with("PMPI_") && !name.starts_with("PMPIX_")) return nullptr;
  const auto index = find_function(name.substr(1));
  if (!index || name.substr(1) != functions()[*index].name) return nullptr;
  profiling_functions.at(*index) = dlsym(library, std::string(name).c_str());
  return profiling_functions.at(*index) != nullptr ? functions()[*index].profiling_wrapper : nullptr;
}

}  // namespace

int run_own_binding(std::size_t argument_count) {
  const PutOff call = *put_off;
  forward<void>(*call.binding, *call.arguments, AllArguments{});
  const auto* error = static_cast<const int*>(call.arguments->at(argument_count));  // Optional in mpi_f08.
  return error != nullptr ? *error : MPI_SUCCESS;
}

void* binding_entry(const Binding& binding) noexcept {
  const std::string_view name = functions()[binding.function].name;
  void* entry = name == "MPI_Wtime" || name == "MPI_Wtick" ? EntryPool<double, 32>::take(binding)
                                                           : EntryPool<std::intptr_t, 768>::take(binding);
  if (entry == nullptr)
    warn_unseen(Runtime::mpi,
                "the program uses more Fortran MPI routines than can be traced; the rest may be missing.");
  return entry;
}

void intercept_fortran_bindings() {
  static constinit std::mutex lock;
  static auto& done = *new std::vector<std::uintptr_t>;
  for (const LoadedModule& module : loaded_modules()) {
    if (!is_fortran_binding(module.file_name())) continue;
    void* library = dlopen(module.name().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    const std::lock_guard guard(lock);
    if (library == nullptr || std::ranges::count(done, module.bias()) != 0) continue;
    done.push_back(module.bias());
    module.redirect_imports([library](std::string_view name) { return wrapper_for_import(name, library); });
  }
}

}  // namespace hpctrace::pmpi
