// Puts a plug-in that was not preloaded in front of the libraries that are loaded now.
#include <dlfcn.h>

#include <algorithm>

#include "core/recorder/loaded_module.hpp"

extern "C" [[gnu::visibility("default")]] void hpctrace_bind_plugin(void* plugin) {
  using namespace hpctrace;
  link_map* own = nullptr;
  if (dlinfo(plugin, RTLD_DI_LINKMAP, static_cast<void*>(&own)) != 0) return;
  const std::vector<LoadedModule> modules = loaded_modules();
  const auto wrappers = std::ranges::find(modules, own->l_addr, &LoadedModule::bias);
  if (wrappers == modules.end()) return;
  for (const LoadedModule& module : modules) {
    if (&module == &*wrappers || module.file_name().starts_with("ld-linux")) continue;
    module.redirect_imports([&](std::string_view name) {
      void* found = dlsym(plugin, std::string(name).c_str());
      return wrappers->range().contains(reinterpret_cast<std::uintptr_t>(found)) ? found : nullptr;
    });
  }
}
