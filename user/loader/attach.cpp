// Makes us the tool of Kokkos, NVTX, CUDA and libroctx64.
//
// The first three ask for their tool in a variable, and we answer in getenv. Only there can we tell which Kokkos is
// asking, even if it is linked statically, and the environment of the program and its children stays as it was.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "core/loader/loader.hpp"
#include "core/loader/module.hpp"
#include "core/support/uninterrupted.hpp"
#include "user/loader/entry.hpp"

// For libhpctrace-kokkos.so: what Kokkos would have opened in its place.
extern "C" {
[[gnu::visibility("default")]] constinit const char* hpctrace_users_kokkos_tools = nullptr;
}

namespace hpctrace::user {
namespace {

using loader::equals;
using Getenv = char*(const char*);

constexpr const char* old_kokkos_variable = "KOKKOS_PROFILE_LIBRARY";
constexpr const char* new_kokkos_variable = "KOKKOS_TOOLS_LIBS";

constinit std::atomic<Getenv*> next_getenv = nullptr;

// Not in getenv itself, which allocators call while they start.
[[gnu::constructor]] void find_next_getenv() { next_getenv = reinterpret_cast<Getenv*>(dlsym(RTLD_NEXT, "getenv")); }

char* true_value(const char* name) {
  if (Getenv* next = next_getenv.load(std::memory_order_relaxed)) return next(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr && *name != '\0'; ++entry) {
    const char* wanted = name;
    char* at = *entry;
    for (; *wanted != '\0' && *wanted == *at; ++wanted) ++at;
    if (*wanted == '\0' && *at == '=') return at + 1;
  }
  return nullptr;
}

// Null if it is not installed.
template <int tool>
char* path_of(const char* library) {
  static constinit loader::Path path{};
  static constinit std::atomic<bool> is_known = false;
  if (!is_known) path = loader::part(library);
  is_known = true;
  return access(path.data(), R_OK) == 0 ? path.data() : nullptr;
}

bool is_left_out(const char* group) {
  const char* excluded = true_value("HPCTRACE_EXCLUDE");
  const char* found = excluded != nullptr ? strcasestr(excluded, group) : nullptr;
  return found != nullptr && (found == excluded || std::strchr(", ", found[-1]) != nullptr) &&
         std::strchr(", ", found[std::strlen(group)]) != nullptr;
}

// Whether the constants among which `constant` lies have this text too.
bool lies_near(const char* constant, const char* text) {
  const auto module = loader::Module::at(constant);
  const std::span<const char> constants = module ? module->segment_around(constant) : std::span<const char>();
  return memmem(constants.data(), constants.size(), text, std::strlen(text)) != nullptr;
}

bool has_tool_on_command_line() {
  std::array<char, 8192> words{};
  const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  const ssize_t size = read(file, words.data(), words.size());
  close(file);
  constexpr std::string_view option = "--kokkos-tools-lib";
  return size > 0 && memmem(words.data(), static_cast<std::size_t>(size), option.data(), option.size()) != nullptr;
}

// Up to 3.6, Kokkos reads only the old variable. Later ones read both, warn of the old, and abort if they differ.
char* kokkos_tool(const char* name) {
  char* const ours = path_of<0>("libhpctrace-kokkos.so");
  // Once Kokkos has opened us, it is the user's tool that asks, for the next in its list.
  if (ours == nullptr || is_left_out("kokkos") || dlopen(ours, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return nullptr;
  // Only Kokkos itself has this text, and only if it can open a tool. Compilers cut the hooks' names into pieces.
  if (!lies_near(name, "kokkosp_")) return nullptr;
  if (has_tool_on_command_line()) {
    if (equals(name, old_kokkos_variable))
      loader::say("Kokkos's labels are not recorded beside a tool on its command line. Name that in %s instead.",
                  lies_near(name, new_kokkos_variable) ? new_kokkos_variable : old_kokkos_variable);
    return nullptr;
  }
  const char* const by_old_name = true_value(old_kokkos_variable);
  const bool is_new = lies_near(name, new_kokkos_variable);
  const char* const by_new_name = is_new ? true_value(new_kokkos_variable) : nullptr;
  if (by_old_name != nullptr && by_new_name != nullptr && !equals(by_old_name, by_new_name)) return nullptr;
  hpctrace_users_kokkos_tools = by_new_name != nullptr ? by_new_name : by_old_name;
  return is_new && by_old_name == nullptr && equals(name, old_kokkos_variable) ? nullptr : ours;
}

// Null where the true value holds. NVTX and CUDA take one tool, so the user's goes first.
char* tool_for(const char* name) {
  const bool is_kokkos = equals(name, old_kokkos_variable) || equals(name, new_kokkos_variable);
  const bool is_nvtx = equals(name, "NVTX_INJECTION64_PATH");
  if (!is_kokkos && !is_nvtx && !equals(name, "CUDA_INJECTION64_PATH")) return nullptr;
  if (loader::is_launcher_or_shell() || (!is_kokkos && true_value(name) != nullptr)) return nullptr;
  const Uncancelled guard;
  if (is_nvtx) return path_of<1>("libhpctrace-nvtx.so");
  if (!is_kokkos) return is_left_out("gpu") ? nullptr : path_of<2>("libhpctrace-cuda.so");
  char* const tool = kokkos_tool(name);
  dlerror();
  return tool;
}

}  // namespace

// A tool that registers later takes our place.
void attach_to_roctx() {
  static constinit std::atomic<bool> has_attached = false;
  void* register_callback = nullptr;
  if (has_attached) return;
  loader::Module::first([&](const loader::Module& module) {
    return (register_callback = module.find("roctxRegisterTracerCallback")) != nullptr;
  });
  if (register_callback == nullptr || has_attached.exchange(true)) return;
  if (void* callback = loader::load_entry(loader::part("libhpctrace-roctx.so"), "hpctrace_on_roctx"))
    reinterpret_cast<void (*)(void*)>(register_callback)(callback);
}

}  // namespace hpctrace::user

HPCTRACE_EXPORTED char* getenv(const char* name) noexcept {
  char* const tool = hpctrace::user::tool_for(name);
  return tool != nullptr ? tool : hpctrace::user::true_value(name);
}
