// The file `metadata` of a packed trace: a line that names the format, then all below, compressed and with parity.
#pragma once

#include <map>

#include "core/support/file.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"
#include "trace/packed/columns.hpp"
#include "trace/packed/longest_waits.hpp"

namespace hpctrace::packed {

struct RankPlace {
  std::uint64_t events = 0;
  std::uint64_t file = 0;
  std::uint64_t part = 0;   // Where in that file the blocks of its process begin.
  std::uint64_t index = 0;  // From there.
};

struct Contents {
  std::uint32_t trace_id = 0;
  std::map<int, RankPlace> ranks;
  TypeTable types;
  LongestWaits longest_waits;
  trace::Integrity integrity;  // Without its events, which reading counts.
};

std::string store_contents(const Contents& contents, const trace::Catalog& catalog);

// Whether it begins as `store_contents` makes it, in whichever version.
bool is_packed_metadata(std::string_view bytes);

// Adds the types, sites and paths to `catalog`. Throws Error if the file is beyond mending, or too new.
Contents load_contents(const fs::path& path, trace::Catalog& catalog);

}  // namespace hpctrace::packed
