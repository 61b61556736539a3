// A tile of the index is a Stretch of one rank. It has the slices that end in it, and no messages.
#pragma once

#include "output/html/drawing.hpp"
#include "output/view/block_file.hpp"

namespace hpctrace::output::view {

using namespace html;

struct Tile {
  // Writes it. `start` is how the rank stood at its beginning, for a tile whose events may be read again.
  static Tile store(const Stretch& stretch, int rank, const Drawing::State* start, BlockFile& file);

  [[nodiscard]] Stretch load(const BlockFile& file) const;
  [[nodiscard]] trace::NumberMap<Occurrences> load_occurrences(const BlockFile& file) const;
  [[nodiscard]] Drawing::State load_start(const BlockFile& file) const;

  Time begin{};
  Time end{};
  Time earliest{};  // The beginning of its earliest slice.
  Time grain{};     // Of its strips.
  Block block;
  std::uint64_t events = 0;
  int rank = 0;
  std::uint32_t threads = 0;
  bool has_all = false;
};

}  // namespace hpctrace::output::view
