// What the tools for Kokkos, NVTX and ROCTx record. A range is a user region that its owner ends, and not its name.
#pragma once

#include <cstdint>

#include "core/events/kokkos.hpp"

#pragma GCC visibility push(default)
namespace hpctrace::user {

// Whose stack of ranges it is: any address that is the owner's alone, or an odd number.
enum class RangeOwner : std::uintptr_t { timers };
inline RangeOwner owner_at(const void* address) { return RangeOwner{reinterpret_cast<std::uintptr_t>(address)}; }

void begin_range(RangeOwner owner, const char* name, const void* return_address) noexcept;
// Ends the owner's innermost. Regions that were begun inside it are cut there, and go on.
void end_range(RangeOwner owner) noexcept;
// For a range that any thread may end. Another thread's ends when that thread next begins or ends a range.
void end_shared_range(RangeOwner owner) noexcept;
// A range without length.
void mark(const char* name, const void* return_address) noexcept;

void begin_kokkos_kernel(RangeOwner owner, const char* label, kokkos::Pattern pattern,
                         const void* return_address) noexcept;
void begin_kokkos_copy(RangeOwner owner, const char* label, std::uint64_t bytes, const void* return_address) noexcept;
void begin_kokkos_fence(RangeOwner owner, const char* label, bool is_on_device, const void* return_address) noexcept;

void add_metadata(const char* key, const char* value) noexcept;
void name_thread(const char* name) noexcept;

}  // namespace hpctrace::user
#pragma GCC visibility pop
