#include "output/html/stretch.hpp"

namespace hpctrace::output::html {

void Stretch::Bin::add(const Bin& other) {
  std::ranges::transform(time, other.time, time.begin(), std::plus{});
  if (other.longest <= longest) return;
  longest = other.longest;
  longest_label = other.longest_label;
}

Stretch::Stretch(Time begin, Time end, Limits limits)
    : begin_(begin),
      end_(end),
      most_bins_(limits.bins),
      bin_width_((end - begin) / static_cast<std::int64_t>(bins_per_row_) + Time(1)),
      slices_(limits.slices),
      messages_(limits.messages) {}

void Stretch::add(const Slice& slice) {
  if (slice.end < begin_ || slice.begin > end_) return;
  ++row(slice.row).slices;
  slices_.add(slice);
}

void Stretch::add(const Message& message) {
  if (message.received >= begin_ && message.sent <= end_) messages_.add(message);
}

void Stretch::add_piece(RowId id, Time begin, Time end, LabelId label, Colour colour) {
  Time at = std::max(begin, begin_) - begin_;
  const Time until = std::min(end, end_) - begin_;
  if (at >= until) return;
  std::vector<Bin>& bins = row(id).bins;
  for (std::int64_t index = at / bin_width_; at < until; ++index) {
    const Time part = std::min(until, (index + 1) * bin_width_) - at;
    Bin& bin = bins[index];
    bin.time[static_cast<std::size_t>(colour)] += part;
    if (part > bin.longest) {
      bin.longest = part;
      bin.longest_label = label;
    }
    at += part;
  }
}

void Stretch::finish() {
  slices_.prune();
  messages_.prune();
}

Stretch::Row& Stretch::row(RowId id) {
  if (id >= rows_.size()) [[unlikely]] {
    while (bins_per_row_ > 1 && (id + 1) * bins_per_row_ > most_bins_) halve_bins();
    rows_.resize(id + 1, {.bins = std::vector<Bin>(bins_per_row_)});
  }
  return rows_[id];
}

void Stretch::halve_bins() {
  bins_per_row_ /= 2;
  bin_width_ *= 2;
  for (Row& halved : rows_) {
    std::vector<Bin> wide(bins_per_row_);
    for (std::size_t index = 0; index < halved.bins.size(); ++index) wide[index / 2].add(halved.bins[index]);
    halved.bins = std::move(wide);
  }
}

}  // namespace hpctrace::output::html
