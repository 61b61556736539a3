// Where plug-ins from `hpctrace wrap` meet libhpctrace.so.
#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/format/plugin.h"
#include "core/loader/loader.hpp"
#include "user/loader/entry.hpp"

namespace hpctrace::user {
namespace {

void load_plugin(const char* path) {
  if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
  void* plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) return loader::say("%s. Its calls are not traced; correct HPCTRACE_PLUGIN.", dlerror());
  if (void* bind = loader::load_entry(loader::part(library_name), "hpctrace_bind_plugin"))
    reinterpret_cast<void (*)(void*)>(bind)(plugin);
}

// `hpctrace run` preloads the plug-ins. This serves a job that only has the variable.
[[gnu::constructor]] void load_plugins() {
  const char* list = secure_getenv("HPCTRACE_PLUGIN");
  if (list == nullptr || loader::is_launcher_or_shell()) return;
  const int program_errno = errno;
  while (*list != '\0') {
    const auto length = static_cast<int>(std::strcspn(list, ",:"));
    loader::Path path{};
    static_cast<void>(std::snprintf(path.data(), path.size(), "%s%.*s", *list == '/' ? "" : "./", length, list));
    if (length > 0) load_plugin(path.data());
    list += length + (list[length] != '\0' ? 1 : 0);
  }
  dlerror();
  errno = program_errno;
}

}  // namespace

// Null where nothing is to be recorded.
HPCTRACE_EXPORTED hpctrace_writer* open_host() __asm__(HPCTRACE_HOST_ENTRY);
hpctrace_writer* open_host() {
  if (loader::is_launcher_or_shell()) return nullptr;
  return reinterpret_cast<hpctrace_writer*>(loader::load_entry(loader::part(library_name), "hpctrace_first_call"));
}

}  // namespace hpctrace::user
