// Where calls and jumps lead.
//
// DWARF's call-site entries would be portable, but they exist only in optimised builds with full -g, and compilers
// write none for the OpenMP runtime calls that they make up themselves. The machine code always has the answer.
#pragma once

#include "trace/symbols/binary.hpp"

namespace hpctrace {

struct Branch {
  std::uint64_t address;
  std::string_view target;  // The function's name.
  // Null if the function is imported.
  const Binary::Symbol* local_target;
};

bool knows_branches_of(const Binary& binary);

// The call that returns to this address, in such a binary. Empty if it went through a pointer.
std::optional<Branch> call_before(const Binary& binary, std::uint64_t return_address);

// The function that the PLT entry at this address leads to; empty if there is no such entry.
std::string_view import_of_stub(const Binary& binary, std::uint64_t address);

// The jumps from this function to the start of another.
std::vector<Branch> tail_calls_in(const Binary& binary, const Binary::Symbol& function);

}  // namespace hpctrace
