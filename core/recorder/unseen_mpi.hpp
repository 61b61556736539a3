// MPI calls that never reach the MPI source, which therefore cannot tell of them itself.
#pragma once

namespace hpctrace {

// When recording starts, and again when the process ends.
void warn_of_unseen_mpi() noexcept;

}  // namespace hpctrace
