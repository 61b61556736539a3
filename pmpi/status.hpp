// What a status says. It is the only source for the real sender, tag and size, so we supply one where the program
// passes none.
#pragma once

#include <cstdint>

#include "pmpi/imports.hpp"

namespace hpctrace::pmpi {

class StatusArgument {
 public:
  explicit StatusArgument(MPI_Status*& status) noexcept {
    if (status == MPI_STATUS_IGNORE) status = &own_;
  }

 private:
  mutable MPI_Status own_{};
};

// Both read the status directly where its layout is known: asking MPI costs more than the rest of a record.
template <class Status>
std::uint64_t bytes_in(const Status& status) noexcept {
  if constexpr (requires { status.count_hi_and_cancelled; }) {
    return std::uint64_t{static_cast<unsigned>(status.count_hi_and_cancelled) >> 1} << 32 |
           static_cast<unsigned>(status.count_lo);
  } else if constexpr (requires { status._ucount; }) {
    return status._ucount;
  } else {
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    return static_cast<std::uint64_t>(bytes);
  }
}

template <class Status>
bool is_cancelled(const Status& status) noexcept {
  if constexpr (requires { status.count_hi_and_cancelled; }) {
    return (status.count_hi_and_cancelled & 1) != 0;
  } else if constexpr (requires { status._cancelled; }) {
    return status._cancelled != 0;
  } else {
    int cancelled = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    return cancelled != 0;
  }
}

inline int class_of(int error) noexcept {
  if (error != MPI_SUCCESS) PMPI_Error_class(error, &error);
  return error;
}

struct Arrival {
  std::int32_t source = -1;  // Negative if no message was taken.
  std::int32_t tag = -1;
  std::uint64_t bytes = 0;
};

// A truncated receive fails, but it has still taken a message out of the order.
inline Arrival arrival_in(const MPI_Status& status, int error, bool is_set) noexcept {
  if (!is_set || (error != MPI_SUCCESS && class_of(error) != MPI_ERR_TRUNCATE) || status.MPI_SOURCE < 0) return {};
  return {.source = status.MPI_SOURCE, .tag = status.MPI_TAG, .bytes = bytes_in(status)};
}

}  // namespace hpctrace::pmpi
