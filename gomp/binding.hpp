// How the program's calls of libgomp reach us. Each module's imports are redirected when it is loaded, so no name of
// libgomp's is exported, and each caller keeps the copy of libgomp and the symbol version that it would have had.
#pragma once

namespace hpctrace::gomp {

// Exported as `hpctrace_bind_gomp`. Binds those that have been loaded since its last call.
using BindModules = void();

}  // namespace hpctrace::gomp
