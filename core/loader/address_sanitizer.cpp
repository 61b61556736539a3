// AddressSanitizer's shared runtime ends the program unless it is the first library, for fear that one ahead of it
// hides its malloc. Ours hides nothing: what we intercept, we pass on. So we turn that check off.
//
// The runtime reads its options before any constructor runs, from a function that the program may define. So we point
// its import of that function at our own, while our library is being relocated. No part of libc is safe to use yet.
#include <array>

#include "core/loader/module.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] const char* __asan_default_options();

namespace hpctrace::loader {
namespace {

const char* default_options() {
  static constinit std::array<char, 8192> options{};
  std::size_t length = 0;
  for (const char* text :
       {"verify_asan_link_order=0:", __asan_default_options != nullptr ? __asan_default_options() : ""}) {
    while (text != nullptr && *text != '\0' && length + 1 < options.size()) options[length++] = *text++;
  }
  return options.data();
}

void change_default_options(const link_map& runtime) {
  const auto* header = std::bit_cast<const ElfW(Ehdr)*>(runtime.l_addr);
  dl_phdr_info info{};
  info.dlpi_addr = runtime.l_addr;
  info.dlpi_phdr = std::bit_cast<const ElfW(Phdr)*>(runtime.l_addr + header->e_phoff);
  info.dlpi_phnum = header->e_phnum;
  const Module module(info);
  // A library that is ahead of us is relocated after us, and needs no change.
  bool is_relocated = false;
  module.for_each_import([&](const Import& import) {
    is_relocated = is_relocated || (!import.is_call && *import.slot != nullptr);
    if (is_relocated && equals(import.name, "__asan_default_options"))
      module.rebind(import, reinterpret_cast<void*>(default_options));
  });
}

}  // namespace

// The dynamic linker calls it, to resolve the indirect function below.
extern "C" [[gnu::visibility("hidden")]] void (*hpctrace_on_relocation())() {
  for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
    const char* file = file_name_of(map->l_name);
    if (starts_with(file, "libasan.so") || starts_with(file, "libclang_rt.asan")) change_default_options(*map);
  }
  return [] {};
}

[[gnu::ifunc("hpctrace_on_relocation")]] static void indirect_function();

// The call only makes the linker keep it.
[[gnu::constructor]] static void call_indirect_function() { indirect_function(); }

}  // namespace hpctrace::loader
