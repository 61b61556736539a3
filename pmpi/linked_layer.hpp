// Call sites for a PMPI layer that is ahead of us. The program calls the layer, and only the layer calls us.
#pragma once

namespace hpctrace::pmpi {

// Where the program called `layer`, the function that is running on this thread and has made the call that returns to
// `site`. That is `site` itself after a tail call, or if the layer cannot be found on the stack.
const void* site_above(const void* layer, const void* site) noexcept;

}  // namespace hpctrace::pmpi
