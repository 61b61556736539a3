#include "trace/packed/decoder.hpp"

#include <algorithm>
#include <numeric>

#include "trace/ctf/widths.hpp"
#include "trace/packed/compression.hpp"

namespace hpctrace::packed {
namespace {

// Readers count on a scalar to have no more bits than its field.
std::uint64_t mask_for(const trace::Type& type, std::size_t attribute) {
  if (attribute == Attribute::depth) return UINT16_MAX;
  const std::size_t slot = attribute - Attribute::first_scalar;
  return slot < type.scalar_count ? ctf::mask_of(type.scalar_widths.at(slot)) : UINT64_MAX;
}

}  // namespace

bool Decoder::open(std::string_view stored, trace::Time first_time) {
  left_ = 0;
  Cursor outer(stored);
  raw_ = outer.text();
  raw_.append(sizeof(std::uint64_t), '\0');
  bytes_ = decompress(outer.rest(), most_column_bytes).value_or("");
  Cursor all(bytes_);
  const std::uint64_t events = all.number();
  const std::uint64_t section_count = all.number();
  std::array<std::uint64_t, Section::time_symbols + most_time_classes> sizes{};
  if (events == 0 || events > most_events || section_count > sizes.size()) return false;
  for (std::uint64_t& size : std::span(sizes).first(section_count)) size = all.number();
  std::array<Cursor, sizes.size()> sections;
  for (std::size_t section = 0; section < sizes.size(); ++section) sections[section] = Cursor(all.take(sizes[section]));
  if (!read_kinds(sections)) return false;

  time_ = static_cast<std::uint64_t>(std::clamp(first_time, trace::Time{}, latest_time).count());
  threads_.clear();
  for (Cursor& table = sections[Section::thread_table]; !table.at_end() && threads_.size() < events;) {
    const auto number = static_cast<std::uint32_t>(table.number());
    threads_.push_back({number, static_cast<std::uint32_t>(kinds_.size() - 1), time_,
                        Cursor(sections[Section::kinds].take(table.number()))});
  }
  texts_.assign(1, {});
  for (Cursor& texts = sections[Section::texts]; !texts.at_end() && texts_.size() <= events * (1 + variables_.size());)
    texts_.push_back(texts.text());
  std::copy_n(sections.begin() + Section::time_symbols, time_symbols_.size(), time_symbols_.begin());
  thread_steps_ = sections[Section::thread_steps];
  run_lengths_ = sections[Section::run_lengths];
  clock_offsets_ = sections[Section::clock_offsets];
  clock_errors_ = sections[Section::clock_errors];
  left_in_run_ = thread_ = known_kinds_ = 0;
  clock_offset_ = raw_position_ = 0;
  left_ = threads_.empty() ? 0 : events;
  return left_ != 0;
}

bool Decoder::read_kinds(std::span<Cursor> sections) {
  const TypeTable& types = definitions_.types;
  kinds_.clear();
  columns_.clear();
  std::vector<std::pair<std::uint64_t, std::size_t>> by_type;
  std::size_t attributes = 0;
  for (Cursor& numbers = sections[Section::kind_types]; !numbers.at_end();) {
    const std::uint64_t number = numbers.number();
    if (number >= types.size() || types[number] == nullptr || kinds_.size() == most_events) return false;
    const std::uint8_t timing = sections[Section::kind_timing].byte();
    by_type.emplace_back(number, kinds_.size());
    kinds_.push_back({.type = types[number],
                      .time_class = static_cast<std::uint8_t>(timing / 2 % most_time_classes),
                      .follows_thread = timing % 2 != 0});
    attributes += attribute_count(*types[number]);
  }
  std::ranges::sort(by_type);
  // A reader may copy all the scalars that an event can have.
  values_.assign(attributes + max_scalar_fields, 0);
  registers_.assign(register_count + 1, 0);

  std::uint64_t* values = values_.data();
  std::array<std::uint64_t, most_attributes> last{};
  std::uint64_t last_type = 0;
  for (const auto& [type, number] : by_type) {
    if (std::exchange(last_type, type) != type) last = {};
    Kind& kind = kinds_[number];
    kind.values = values;
    kind.first_column = static_cast<std::uint32_t>(columns_.size());
    const std::uint64_t differing = sections[Section::kind_masks].number();
    const std::uint64_t varying = sections[Section::kind_masks].number();
    for (std::size_t attribute = 0; attribute < attribute_count(*kind.type); ++attribute, ++values) {
      if ((differing >> attribute & 1) != 0) last[attribute] += unzigzag(sections[Section::kind_values].number());
      const std::uint64_t mask = mask_for(*kind.type, attribute);
      *values = last[attribute] & mask;
      if ((varying >> attribute & 1) != 0) read_column({.value = values, .mask = mask, .differences = {}}, sections);
    }
    kind.end_column = static_cast<std::uint32_t>(columns_.size());
  }
  kinds_.emplace_back();
  return true;
}

void Decoder::read_column(Column column, std::span<Cursor> sections) {
  Cursor& table = sections[Section::column_table];
  const std::uint8_t rule = table.byte();
  const auto base = static_cast<Base>(rule & Rule::base_mask);
  column.shared = &registers_[(rule & Rule::has_register) != 0 ? table.byte() : register_count];
  if (base != Base::clock) {
    column.base = base == Base::own ? column.value : base == Base::shared ? column.shared : &thread_number_;
    if ((rule & Rule::is_steady) != 0) {
      column.step = unzigzag(table.number());
    } else {
      column.differences = Cursor(sections[Section::differences].take(table.number()));
    }
  }
  columns_.push_back(column);
}

inline std::uint64_t Decoder::raw_bits(unsigned count) {
  const std::size_t at = std::min(raw_position_ / 8, raw_.size() - sizeof(std::uint64_t));
  const std::uint64_t word = load<std::uint64_t>(raw_.data() + at) >> raw_position_ % 8;
  raw_position_ += count;
  return word & ((std::uint64_t{1} << count) - 1);
}

inline std::uint64_t Decoder::gap(unsigned symbol) {
  if (symbol == TimeSymbol::escape) [[unlikely]] {
    const std::uint64_t low = raw_bits(32);
    return std::min<std::uint64_t>(low | raw_bits(32) << 32, latest_time.count());
  }
  // From a table, as a branch here would often go wrong.
  static constexpr auto codes = [] {
    std::array<std::pair<std::uint64_t, unsigned>, TimeSymbol::escape> all{};
    for (unsigned one = 0; one < all.size(); ++one) {
      all[one].first = one < TimeSymbol::exact ? one : TimeSymbol::least(one);
      all[one].second = one < TimeSymbol::exact ? 0 : TimeSymbol::raw_bits(one);
    }
    return all;
  }();
  return codes[symbol].first + raw_bits(codes[symbol].second);
}

std::uint64_t Decoder::clock_reading() {
  clock_offset_ += unzigzag(clock_offsets_.number());
  return seconds_of(time_ + clock_offset_) + unzigzag(clock_errors_.number());
}

bool Decoder::next() {
  if (left_ == 0) return false;
  if (left_in_run_ == 0) {
    thread_ += thread_steps_.number();
    if (thread_ >= threads_.size()) thread_ -= threads_.size();
    left_in_run_ = run_lengths_.number();
    if (thread_ >= threads_.size() || left_in_run_ == 0) return false;
    thread_number_ = event_.thread = threads_[thread_].number;
  }
  Thread& thread = threads_[thread_];
  const std::uint64_t code = thread.kinds.number();
  std::uint32_t& follower = kinds_[thread.last_kind].follower;
  if (code != KindCode::as_before)
    follower = code == KindCode::next_new ? known_kinds_++ : static_cast<std::uint32_t>(code - KindCode::first_known);
  if (follower >= kinds_.size() - 1) return false;
  const Kind& kind = kinds_[thread.last_kind = follower];
  --left_in_run_;
  --left_;

  const std::uint64_t time =
      (kind.follows_thread ? thread.last_time : time_) + gap(time_symbols_[kind.time_class].byte());
  thread.last_time = time_ = std::min<std::uint64_t>(std::max(time, time_), latest_time.count());
  for (Column& column : std::span(columns_).subspan(kind.first_column, kind.end_column - kind.first_column)) {
    const std::uint64_t value =
        column.base != nullptr ? *column.base + column.step + unzigzag(column.differences.number()) : clock_reading();
    *column.shared = *column.value = value & column.mask;
  }

  const trace::Type& type = *kind.type;
  const std::uint64_t* values = kind.values;
  event_.type = &type;
  event_.time = trace::Time(time_);
  event_.depth = static_cast<std::uint32_t>(values[Attribute::depth]);
  event_.site = values[Attribute::site] < definitions_.sites ? static_cast<trace::SiteId>(values[Attribute::site]) : 0;
  event_.path = values[Attribute::path] < definitions_.paths ? static_cast<trace::PathId>(values[Attribute::path]) : 0;
  event_.label = text(values[Attribute::label]);
  event_.context.thread = static_cast<std::uint32_t>(values[Attribute::omp_thread]);
  event_.context.parallel = values[Attribute::parallel];
  event_.values.scalars = values + Attribute::first_scalar;
  event_.values.variables = variables_.data();
  for (std::size_t slot = 0; slot < type.variable_count; ++slot)
    variables_[slot] = text(values[Attribute::first_scalar + type.scalar_count + slot]);
  return true;
}

}  // namespace hpctrace::packed
