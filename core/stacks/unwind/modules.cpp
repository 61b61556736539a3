#include "core/stacks/unwind/modules.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <vector>

namespace hpctrace::unwind {
namespace {

constinit std::array<Module*, 16384> module_table{};
constinit std::atomic<std::size_t> module_count = 0;

std::span<Module* const> known_modules() { return {module_table.data(), module_count.load(std::memory_order_acquire)}; }

// The ELF header, the program headers and, with most linkers, the build id.
std::optional<Word> fingerprint_at(Word begin, Memory& memory) {
  constexpr std::size_t size = 1024;
  if (begin % sizeof(Word) != 0 || !memory.is_readable(begin, size)) return std::nullopt;
  Word hash = 0;
  for (Word at = begin; at < begin + size; at += sizeof(Word)) hash = std::rotl(hash, 7) + word_at(at);
  return hash;
}

Word frame_index_of(const dl_phdr_info& info) {
  const std::span segments(info.dlpi_phdr, info.dlpi_phnum);
  const auto found = std::ranges::find(segments, PT_GNU_EH_FRAME, &ElfW(Phdr)::p_type);
  return found != segments.end() ? info.dlpi_addr + found->p_vaddr : 0;
}

struct Update {
  void (*visit)(const LoadedModule&, const Module&);
  std::vector<bool> is_present;
  bool has_changed = false;

  void meet(const dl_phdr_info& info) {
    const LoadedModule loaded(info);
    Memory memory;
    const std::optional<Word> fingerprint = fingerprint_at(loaded.range().begin, memory);
    const auto all = known_modules();
    const auto known = std::ranges::find_if(all, [&](const Module* module) {
      return module->range.begin == loaded.range().begin && module->fingerprint == fingerprint &&
             module->name == loaded.name();
    });
    if (known != all.end()) {
      is_present[(*known)->id - 1U] = true;
      return;
    }
    if (!fingerprint || all.size() == module_table.size()) return;
    const std::string path = loaded.path();
    auto* module = new Module{.id = static_cast<ModuleId>(all.size() + 1),
                              .name = loaded.name(),
                              .path = path,
                              .build_id = loaded.build_id(),
                              .bias = loaded.bias(),
                              .range = loaded.range(),
                              .frame_index = frame_index_of(info),
                              .fingerprint = *fingerprint,
                              .is_dynamic_linker = loaded.range().contains(getauxval(AT_BASE)),
                              .role = role_of_file(path)};
    if (visit != nullptr) visit(loaded, *module);
    module_table[all.size()] = module;
    is_present.push_back(true);
    module_count.store(all.size() + 1, std::memory_order_release);
  }

  void run() {
    is_present.resize(known_modules().size());
    const auto meet_one = [](dl_phdr_info* info, std::size_t /*size*/, void* update) {
      static_cast<Update*>(update)->meet(*info);
      return 0;
    };
    dl_iterate_phdr(meet_one, this);
    for (Module* module : known_modules()) module->is_loaded = is_present[module->id - 1U];
    ++code_epoch;
    has_changed = true;
  }
};

}  // namespace

constinit std::atomic<std::uint32_t> code_epoch = 1;

Role role_of_file(std::string_view path) noexcept {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  const auto is_any = [file](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [file](std::string_view prefix) { return file.starts_with(prefix); });
  };
  const auto lies_in = [&](std::string_view folder) {
    return path.substr(0, path.size() - file.size()).ends_with(folder);
  };
  if (lies_in("/hpctrace/mpi/")) return Role::back_end;
  if (file == "libhpctrace.so" || file == "libhpctrace-sampling.so") return Role::wrapper;
  if (lies_in("/hpctrace/") && is_any({"libhpctrace-"})) return Role::tracer;
  if (is_any({"libomp.", "libomp-", "libomp5", "libiomp5", "libgomp.", "libgomp-"})) return Role::openmp;
  if (is_any({"libmpi.", "libmpi_", "libmpich", "libmpifort", "libopen-pal", "libopen-rte", "libpmix", "mca_"}))
    return Role::mpi;
  if (is_any({"python3", "libpython3"}) || lies_in("/mpi4py/")) return Role::python;
  if (is_any({"libc.so", "libc-2", "libpthread", "libdl", "librt.", "librt-", "ld-", "linux-vdso", "libgcc_s"}))
    return Role::system;
  return Role::program;
}

bool update_modules(void (*visit)(const LoadedModule&, const Module&)) noexcept {
  // All of it happens inside one visit, because the dynamic linker's lock then keeps others from unloading or updating.
  const auto with_lock = [](dl_phdr_info* info, std::size_t /*size*/, void* update) {
    static constinit std::uint64_t changes_seen = 0;
    const std::uint64_t changes = info->dlpi_adds + info->dlpi_subs;
    if (changes != std::exchange(changes_seen, changes)) static_cast<Update*>(update)->run();
    return 1;
  };
  Update update{.visit = visit, .is_present = {}};
  dl_iterate_phdr(with_lock, &update);
  return update.has_changed;
}

Module* find_module(Word address, Memory& memory) noexcept {
  for (Module* module : known_modules()) {
    // Nothing tells us of a dlclose, but the headers then go too.
    if (module->range.contains(address) && module->is_loaded &&
        fingerprint_at(module->range.begin, memory) == module->fingerprint)
      return module;
  }
  return nullptr;
}

Module& module_numbered(ModuleId id) noexcept { return *module_table[id - 1U]; }

}  // namespace hpctrace::unwind
