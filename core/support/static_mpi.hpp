// Recognises an MPI that is linked into a program.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace hpctrace {

// Whether these bytes of a program hold an MPI library's own texts. Unlike symbols, those survive `strip`.
inline bool holds_static_mpi(std::string_view bytes) {
  // From the error messages of MPICH with its derivatives, and of Open MPI.
  constexpr std::array<std::string_view, 2> texts{"Cannot call MPI_INIT or MPI_INIT_THREAD more than once",
                                                  "mpi_init:startup:internal-failure"};
  return std::ranges::any_of(texts, [bytes](std::string_view text) {
    return memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  });
}

}  // namespace hpctrace
