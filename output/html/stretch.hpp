// A stretch of the timeline in a bounded size: its longest slices and messages, and each thread's time in bins.
#pragma once

#include "output/html/labels.hpp"
#include "output/html/longest.hpp"

namespace hpctrace::output::html {

using trace::Time;
using RowId = std::uint32_t;

struct Slice {
  Time begin{};
  Time end{};
  RowId row = 0;
  LabelId label = 0;
  std::uint32_t level = 0;  // From 0.

  [[nodiscard]] Time length() const { return end - begin; }
};

struct Message {
  Time sent{};
  Time received{};
  RowId from = 0;
  RowId to = 0;
  std::uint64_t bytes = 0;
  int tag = 0;

  [[nodiscard]] Time length() const { return received - sent; }
};

class Stretch {
 public:
  struct Limits {
    std::size_t slices;
    std::size_t messages;
    std::size_t bins;  // Of all rows together.
  };
  struct Bin {
    std::array<Time, colour_count> time{};
    Time longest{};  // Of the pieces in it.
    LabelId longest_label = 0;

    void add(const Bin& other);
  };
  struct Row {
    std::vector<Bin> bins;
    std::uint64_t slices = 0;  // Kept or not.
  };

  Stretch(Time begin, Time end, Limits limits);

  void add(const Slice& slice);
  void add(const Message& message);
  // Time in which `label` was the innermost.
  void add_piece(RowId row, Time begin, Time end, LabelId label, Colour colour);
  void finish();

  [[nodiscard]] Time begin() const { return begin_; }
  [[nodiscard]] Time end() const { return end_; }
  [[nodiscard]] Time bin_width() const { return bin_width_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Longest<Slice>& slices() const { return slices_; }
  [[nodiscard]] const Longest<Message>& messages() const { return messages_; }

 private:
  Row& row(RowId id);
  void halve_bins();

  Time begin_;
  Time end_;
  std::size_t most_bins_;
  std::size_t bins_per_row_ = 8192;
  Time bin_width_;
  std::vector<Row> rows_;
  Longest<Slice> slices_;
  Longest<Message> messages_;
};

}  // namespace hpctrace::output::html
