// The files that are or were loaded, in a table that a signal handler may read.
#pragma once

#include <atomic>
#include <string>

#include "core/recorder/loaded_module.hpp"
#include "core/stacks/unwind/memory.hpp"

namespace hpctrace::unwind {

// What a module's frames mean for a path.
enum class Role : std::uint8_t {
  program,
  system,  // libc and its like work for whoever calls them.
  mpi,
  openmp,
  python,    // The interpreter and mpi4py, for which Python's own frames stand.
  wrapper,   // Ours, and only passing calls on.
  tracer,    // Ours.
  back_end,  // Ours, around each MPI call.
};
Role role_of_file(std::string_view path) noexcept;

// Numbered from 1.
using ModuleId = std::uint16_t;

// Never freed. A file that comes back to the same address has the same one.
struct Module {
  ModuleId id;
  std::string name;  // As the dynamic linker has it.
  std::string path;
  std::string build_id;
  Word bias;
  AddressRange range;
  Word frame_index;  // Its .eh_frame_hdr, or 0.
  Word fingerprint;  // Of its headers.
  bool is_dynamic_linker;
  std::atomic<Role> role;
  std::atomic<bool> is_loaded = true;
  bool is_in_trace = false;  // Under the lock of the definitions.
};

// Rises whenever what was learnt about an address may have become wrong.
[[gnu::visibility("hidden")]] extern constinit std::atomic<std::uint32_t> code_epoch;

// Brings the table up to date, and shows `visit` each new module. False if nothing has changed. It takes the dynamic
// linker's lock and calls malloc.
bool update_modules(void (*visit)(const LoadedModule&, const Module&) = nullptr) noexcept;

// Null unless the module is there at this moment, so that its unwind information can be read.
Module* find_module(Word address, Memory& memory) noexcept;
Module& module_numbered(ModuleId id) noexcept;

}  // namespace hpctrace::unwind
