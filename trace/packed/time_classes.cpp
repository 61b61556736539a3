#include "trace/packed/time_classes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "trace/packed/columns.hpp"

namespace hpctrace::packed {
namespace {

// Each class costs a Huffman table, in bytes and in the time to read it.
constexpr std::size_t events_per_class = 1024;
constexpr std::size_t symbol_count = 256;

using ByClass = std::array<float, most_time_classes>;

struct Histogram {
  std::vector<std::pair<std::uint8_t, float>> counts;
  float total = 0;
  float mean = 0;
};

std::vector<Histogram> histograms_of(std::span<const std::uint32_t> kinds, std::span<const std::uint8_t> symbols,
                                     std::size_t kind_count) {
  std::vector<std::uint32_t> ends(kind_count + 1);
  for (const std::uint32_t kind : kinds) ++ends[kind + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint8_t> by_kind(symbols.size());
  for (std::size_t event = 0; event < kinds.size(); ++event) by_kind[ends[kinds[event]]++] = symbols[event];

  std::vector<Histogram> all(kind_count);
  std::array<std::uint32_t, symbol_count> counts{};
  for (std::size_t kind = 0, begin = 0; kind < kind_count; begin = ends[kind++]) {
    Histogram& one = all[kind];
    for (const std::uint8_t symbol : std::span(by_kind).subspan(begin, ends[kind] - begin)) {
      if (counts[symbol]++ == 0) one.counts.emplace_back(symbol, 0.F);
    }
    one.total = static_cast<float>(ends[kind] - begin);
    for (auto& [symbol, count] : one.counts) {
      count = static_cast<float>(std::exchange(counts[symbol], 0));
      one.mean += count * static_cast<float>(symbol) / one.total;
    }
  }
  return all;
}

// About as many events in each class, from the shortest gaps to the longest.
std::vector<std::uint8_t> split_by_mean(const std::vector<Histogram>& kinds, std::size_t events, std::size_t classes) {
  std::vector<std::uint32_t> order(kinds.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t kind) { return std::pair(kinds[kind].mean, kind); });
  std::vector<std::uint8_t> chosen(kinds.size());
  auto left = static_cast<float>(events);
  float in_class = 0;
  std::size_t current = 0;
  for (const std::uint32_t kind : order) {
    chosen[kind] = static_cast<std::uint8_t>(current);
    in_class += kinds[kind].total;
    if (current + 1 == classes || in_class * static_cast<float>(classes - current) < left) continue;
    left -= std::exchange(in_class, 0.F);
    ++current;
  }
  return chosen;
}

// One step of k-means: each kind goes to the class whose code would be shortest for it.
void refine(const std::vector<Histogram>& kinds, std::size_t classes, std::vector<std::uint8_t>& chosen) {
  constexpr float unseen = 0.05F;
  std::vector<ByClass> bits(symbol_count);
  ByClass totals{};
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    totals[chosen[kind]] += kinds[kind].total;
    for (const auto& [symbol, count] : kinds[kind].counts) bits[symbol][chosen[kind]] += count;
  }
  for (std::size_t own = 0; own < classes; ++own) {
    const float all = std::log2(totals[own] + unseen * symbol_count);
    for (ByClass& symbol : bits) symbol[own] = all - (symbol[own] > 0 ? std::log2(symbol[own]) : std::log2(unseen));
  }
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    ByClass cost{};
    for (const auto& [symbol, count] : kinds[kind].counts) {
      for (std::size_t own = 0; own < cost.size(); ++own) cost[own] += count * bits[symbol][own];
    }
    chosen[kind] = static_cast<std::uint8_t>(std::min_element(cost.data(), cost.data() + classes) - cost.data());
  }
}

}  // namespace

std::vector<std::uint8_t> find_time_classes(std::span<const std::uint32_t> kinds, std::span<const std::uint8_t> symbols,
                                            std::size_t kind_count) {
  const std::size_t classes = std::min(kinds.size() / events_per_class, most_time_classes);
  if (classes < 2) return std::vector<std::uint8_t>(kind_count);
  const std::vector<Histogram> histograms = histograms_of(kinds, symbols, kind_count);
  std::vector<std::uint8_t> chosen = split_by_mean(histograms, kinds.size(), classes);
  for (int step = 0; step < 3; ++step) refine(histograms, classes, chosen);

  std::vector<std::uint8_t> used;
  for (std::uint8_t& own : chosen) {
    const auto place = std::ranges::find(used, own) - used.begin();
    if (place == std::ssize(used)) used.push_back(own);
    own = static_cast<std::uint8_t>(place);
  }
  return chosen;
}

}  // namespace hpctrace::packed
