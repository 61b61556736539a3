// Makes the digest of a stretch of one rank: the few events that must stand in for it when it is skipped.
//
// A digest has the definitions, and each slice, request, task, lock and sleep that crosses a border of the stretch.
// Messages and collectives pair by their order, so it also counts those that it leaves out, channel by channel.
// Whatever is unusual, such as a cancelled request, is kept. The digests of neighbours can be thinned again, as one
// stretch.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "trace/packed/encoder.hpp"

namespace hpctrace::packed {

// As an Encoder gave it.
struct Encoded {
  std::string bytes;
  trace::Time first_time{};
};

// What must be known of the events before a stretch.
struct Past {
  struct Slice {
    std::uint32_t depth;
    trace::Time begin;
    std::uint64_t team;   // The innermost parallel region.
    std::uint32_t enter;  // These two count the stretch's events.
    std::uint32_t member;
  };

  std::map<std::uint32_t, std::vector<Slice>> open;  // By thread.
  std::set<std::uint64_t> persistent_wildcards;
  std::int32_t proc_null = INT32_MIN;
};

// The longest call or barrier that ends in a stretch.
struct LongestWait {
  trace::Time length{};
  trace::Time earliest_begin = trace::never;  // Of them all.
};

// Moves `past` on to the stretch's end. `digest` is left full if it cannot take all.
LongestWait thin(std::span<const Encoded> stretch, const TypeTable& types, Past& past, Encoder& digest);

}  // namespace hpctrace::packed
