// Tells apart the calls that come inside another MPI call: a Fortran binding's, MPI's own, and a user callback's.
#include "pmpi/call.hpp"

#include <dlfcn.h>
#include <strings.h>

namespace hpctrace::pmpi {

constinit std::array<void*, max_functions> next_functions{};
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread_state;

namespace {

// Modules by their load address. They are only ever added.
constinit std::array<std::atomic<const void*>, 32> internal_modules{};

Dl_info describe(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

bool is_part_of_mpi(const Dl_info& module) {
  if (module.dli_fname == nullptr) return false;
  const std::string_view path = module.dli_fname;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  const auto is_known = [&](const auto& known) { return known.load(std::memory_order_relaxed) == module.dli_fbase; };
  // Open MPI keeps its MPI-IO in components.
  return std::ranges::any_of(internal_modules, is_known) || is_fortran_binding(file) || file.starts_with("mca_") ||
         file.starts_with("libmca_");
}

// A user's callback that ends in a tail call returns straight into MPI, which called it through a pointer.
bool follows_call_through_pointer(const void* return_address) {
#if defined(__x86_64__)
  const auto* code = static_cast<const unsigned char*>(return_address);
  return code[-5] != 0xe8 && !(code[-6] == 0xff && code[-5] == 0x15);
#else
  constexpr std::uint32_t direct_call = 0b100101;
  return static_cast<const std::uint32_t*>(return_address)[-1] >> 26 != direct_call;
#endif
}

// A binding may reach MPI_Send or MPI_Send_c.
bool is_same_function(unsigned one, unsigned other) {
  const auto plain = [](std::string_view name) {
    return name.ends_with("_c") ? name.substr(0, name.size() - 2) : name;
  };
  return one == other || plain(functions()[one].name) == plain(functions()[other].name);
}

}  // namespace

bool is_internal_site(const void* return_address) {
  // dladdr is slow, and a binding makes its helper calls again and again.
  static constinit std::array<std::atomic<std::uintptr_t>, 1024> answers{};
  const auto address = reinterpret_cast<std::uintptr_t>(return_address);
  std::atomic<std::uintptr_t>& answer = answers[address % answers.size()];
  std::uintptr_t known = answer.load(std::memory_order_relaxed);
  if (known >> 1 != address) {
    const Dl_info module = describe(return_address);
    const bool is_ours = module.dli_fbase == describe(&answers).dli_fbase;
    known =
        address << 1 | (is_ours || (is_part_of_mpi(module) && !follows_call_through_pointer(return_address)) ? 1 : 0);
    answer.store(known, std::memory_order_relaxed);
  }
  return (known & 1) != 0;
}

bool is_fortran_binding(std::string_view file) {
  return std::ranges::any_of(std::array{"libmpichfort", "libmpifort", "libmpi_mpifh", "libmpi_usempi"},
                             [file](std::string_view prefix) { return file.starts_with(prefix); });
}

std::optional<unsigned> find_function(std::string_view name) {
  const auto found = std::ranges::find_if(functions(), [name](const Function& function) {
    return strncasecmp(function.name, name.data(), name.size()) == 0 && function.name[name.size()] == '\0';
  });
  return found == functions().end() ? std::nullopt : std::optional(static_cast<unsigned>(found - functions().begin()));
}

void treat_as_internal(const void* address_in_module) {
  const void* module = describe(address_in_module).dli_fbase;
  for (auto& entry : internal_modules) {
    const void* present = nullptr;
    if (entry.compare_exchange_strong(present, module) || present == module) return;
  }
}

Call::Origin Call::find_origin(unsigned function, const void* return_address) noexcept {
  ThreadState& state = thread_state;
  void* next = state.next_override != nullptr ? std::exchange(state.next_override, nullptr) : next_functions[function];
  if (state.fortran.site != nullptr && is_same_function(state.fortran.function, function)) {
    return {.site = std::exchange(state.fortran.site, nullptr), .next = next};
  }
  return {.site = is_internal_site(return_address) ? nullptr : return_address, .next = next};
}

bool is_awaited_by_fortran(unsigned function) noexcept {
  return thread_state.fortran.site != nullptr && is_same_function(thread_state.fortran.function, function);
}

}  // namespace hpctrace::pmpi
