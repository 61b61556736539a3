#include "pmpi/linked_layer.hpp"

#include <unwind.h>

#include <array>
#include <bit>
#include <cstdint>

#include "pmpi/open_records.hpp"

namespace hpctrace::pmpi {
namespace {

struct Search {
  std::uintptr_t layer;
  int frames_left = 12;
  bool is_past_layer = false;
  const void* site = nullptr;
  const void* const* stack_pointer = nullptr;  // The program's, when it made the call.
};

_Unwind_Reason_Code visit(_Unwind_Context* frame, void* state) {
  Search& search = *static_cast<Search*>(state);
  if (search.is_past_layer) {
    search.site = std::bit_cast<const void*>(_Unwind_GetIP(frame));
    search.stack_pointer = std::bit_cast<const void* const*>(_Unwind_GetCFA(frame));
    return _URC_END_OF_STACK;
  }
  search.is_past_layer = _Unwind_GetRegionStart(frame) == search.layer;
  return --search.frames_left > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Unwinding takes microseconds. The same call at the same depth has the layer's return address in the same place.
struct KnownCall {
  const void* site;
  const void* frame;
  const void* const* return_address;  // Null if the layer is not on the stack.
};
struct KnownCalls {
  std::array<KnownCall, 251> calls{};
};

}  // namespace

const void* site_above(const void* layer, const void* site) noexcept {
  const void* frame = __builtin_frame_address(0);
  auto& calls = PerThread<KnownCalls>::get().calls;
  KnownCall& known = calls[(std::bit_cast<std::uintptr_t>(site) ^ std::bit_cast<std::uintptr_t>(frame)) % calls.size()];
  if (known.site != site || known.frame != frame) {
    Search search{.layer = std::bit_cast<std::uintptr_t>(layer)};
    _Unwind_Backtrace(visit, &search);
    // Only x86-64 is sure to keep it just below the caller's frame.
    if (search.site != nullptr && search.stack_pointer[-1] != search.site) return search.site;
    known = {site, frame, search.site != nullptr ? search.stack_pointer - 1 : nullptr};
  }
  return known.return_address != nullptr ? *known.return_address : site;
}

}  // namespace hpctrace::pmpi
