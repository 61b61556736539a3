#include "core/loader/loader.hpp"

#include <dlfcn.h>
#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/job/launchers.hpp"
#include "core/support/standard_error.hpp"

// Visible in the global scope only if this library can intercept calls.
extern "C" [[gnu::visibility("default")]] const char hpctrace_preloaded = 1;
constinit hpctrace::FileIdentity hpctrace_first_stderr;
constinit hpctrace::LoaderHooks hpctrace_loader_hooks{};

namespace hpctrace::loader {
namespace {

Path own_path;

Dl_info describe(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

// At load time, because the path may be relative, and the program may change its folder or its descriptors.
[[gnu::constructor]] void start() {
  const Uncancelled guard;
  remember_standard_error();
  if (own_path[0] == '\0' && realpath(describe(&own_path).dli_fname, own_path.data()) == nullptr) own_path[0] = '\0';
}

}  // namespace

Path part(const char* name) {
  start();  // Another library's constructor may come before ours.
  const char* slash = std::strrchr(own_path.data(), '/');
  const int folder = slash == nullptr ? 0 : static_cast<int>(slash - own_path.data());
  Path path{};
  static_cast<void>(std::snprintf(path.data(), path.size(), "%.*s/hpctrace/%s", folder, own_path.data(), name));
  return path;
}

void* load_entry(const Path& library, const char* symbol) {
  const Uncancelled guard;
  void* handle = dlopen(library.data(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (entry == nullptr) say("%s. That part is not traced; keep lib/hpctrace beside libhpctrace.so.", dlerror());
  return entry;
}

bool is_own(const void* address) { return describe(address).dli_fbase == describe(&own_path).dli_fbase; }

bool is_launcher_or_shell() {
  constexpr std::array patterns{
      "mpiexec*", "mpirun*", "hydra_*", "orted", "orterun", "prte",      "prted", "prterun",  "pmi_proxy",  "srun",
      "sbatch",   "salloc",  "aprun",   "jsrun", "flux*",   "pals*",     "ssh",   "sh",       "bash",       "dash",
      "zsh",      "ksh",     "tcsh",    "csh",   "env",     "timeout",   "time",  "nice",     "nohup",      "taskset",
      "numactl",  "stdbuf",  "setarch", "gdb",   "strace",  "valgrind*", "perf",  "hpctrace", "hpctrace-*", "lttng*"};
  return std::ranges::any_of(
      patterns, [](const char* pattern) { return fnmatch(pattern, program_invocation_short_name, 0) == 0; });
}

void say(const char* format, ...) {
  if (own_launched_rank() != 0) return;
  std::array<char, 2 * PATH_MAX> message{};
  va_list arguments;
  va_start(arguments, format);
  static_cast<void>(std::vsnprintf(message.data(), message.size(), format, arguments));
  va_end(arguments);
  write_message(message.data());
}

}  // namespace hpctrace::loader
