// Tells an inner loop from a main loop that does something more in some of its steps. Both look like this:
//
//   A A A A B A A A A B A A A A B
#pragma once

#include <span>
#include <vector>

#include "analysis/model/prelude.hpp"

namespace hpctrace::analysis::steps {

// A call, or its bursts, as a way to count steps.
struct Candidate {
  struct Beat {
    std::uint64_t place = 0;  // Among the thread's calls.
    Time enter{};
    Time exit{};
    Time work{};  // On a clock that stands still inside MPI, where other ranks and a busy machine decide the time.
  };
  static constexpr std::size_t most_beats = 8192;

  std::size_t callee = 0;
  std::uint64_t burst = 0;
  std::uint64_t count = 0;
  Time cover{};
  std::uint64_t support = 0;  // How many callees have this count.
  std::uint64_t calls = 0;    // Of all that are about as frequent, or more.
  std::vector<Beat> beats{};  // The first of them.
  bool is_mpi = false;
  bool is_barrier = false;  // Of OpenMP.
  std::uint64_t last = 0;   // The place of its last call.

  [[nodiscard]] std::uint64_t first() const { return beats.front().place; }
  [[nodiscard]] bool overlaps(const Candidate& other) const { return first() <= other.last && other.first() <= last; }
};

// `has_ended` is false if the calls may break off in the middle of a step.
bool is_in_inner_loop(const Candidate& candidate, std::span<const Candidate> all, bool has_ended);

}  // namespace hpctrace::analysis::steps
