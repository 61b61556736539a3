// A call's place is the user's frame that makes it, and not a wrapper or template that many calls share.
#pragma once

#include "trace/model/catalog.hpp"

namespace hpctrace::trace {

// Sets that of every path. Only the paths of calls and constructs decide what is a wrapper: samples vary by chance.
void find_places(Catalog& catalog);

}  // namespace hpctrace::trace
