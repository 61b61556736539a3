// What branches.cpp must know of each processor's machine code.
#pragma once

#include "trace/symbols/binary.hpp"

namespace hpctrace {

struct Jump {
  std::uint64_t from;
  std::uint64_t to;
  bool is_through_slot = false;  // Then `to` holds the target's address.
};

struct InstructionSet {
  // Each way to read the code before this address as a call.
  std::vector<Jump> (*calls_before)(const Binary& binary, std::uint64_t return_address);
  std::vector<Jump> (*jumps_in)(std::string_view code, std::uint64_t address);
  // The GOT slot that the PLT entry at this address jumps through.
  std::optional<std::uint64_t> (*slot_of_stub)(const Binary& binary, std::uint64_t address);
};

extern const InstructionSet x86_64_instructions;
extern const InstructionSet aarch64_instructions;

}  // namespace hpctrace
