#include "trace/packed/encoder.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/events/mpi.hpp"
#include "core/format/packet.hpp"
#include "trace/model/catalog.hpp"
#include "trace/packed/bytes.hpp"
#include "trace/packed/compression.hpp"
#include "trace/packed/time_classes.hpp"

namespace hpctrace::packed {
namespace {

// Recursion would make a kind for each level.
constexpr std::uint32_t deepest_told_apart = 16;

std::uint32_t stored_number(const trace::Type& type) { return &type == &skipped_calls_type() ? 0 : type.index + 1; }

const Field* scalar_field(const trace::Type& type, std::size_t attribute) {
  const auto found = std::ranges::find_if(type.fields, [&](const Field& field) {
    return !field.is_variable() && std::size_t{Attribute::first_scalar} + field.slot == attribute;
  });
  return found != type.fields.end() ? &*found : nullptr;
}

bool reads_clock(const trace::Type& type) {
  return type.stem == "MPI_Wtime" && type.scalar_count > 0 && type.scalar_widths[0] == sizeof(double) &&
         type.shape == Shape::exit;
}

// Fields of one name share a register. So may others, at a small cost.
std::uint8_t register_for(const trace::Type& type, std::size_t attribute) {
  const Field* field = scalar_field(type, attribute);
  if (field == nullptr && attribute != Attribute::parallel) return static_cast<std::uint8_t>(attribute);
  return static_cast<std::uint8_t>(checksum(field != nullptr ? field->name : "parallel"));
}

bool is_steady(std::span<const std::uint64_t> differences) {
  return std::ranges::adjacent_find(differences, std::not_equal_to{}) == differences.end();
}

// A guess at what zstd makes of them: what has followed the same before is nearly free.
std::size_t cost_of(std::span<const std::uint64_t> differences) {
  constexpr std::size_t most_tried = 256;
  if (is_steady(differences)) return 0;
  std::array<std::uint64_t, 64> followers{};
  std::size_t bits = 1;
  std::uint64_t last = 0;
  for (const std::uint64_t difference : differences.first(std::min(differences.size(), most_tried))) {
    std::uint64_t& follower = followers[std::exchange(last, difference) * 0x9e37'79b9'7f4a'7c15 >> 58];
    if (std::exchange(follower, difference) != difference) bits += 6 + std::bit_width(zigzag(difference));
  }
  return bits;
}

class BitWriter {
 public:
  // At most 56 bits.
  void put(std::uint64_t value, unsigned bits) {
    pending_ |= (value & ((std::uint64_t{1} << bits) - 1)) << count_;
    for (count_ += bits; count_ >= 8; count_ -= 8, pending_ >>= 8) bytes_.push_back(static_cast<char>(pending_));
  }
  std::string finish() {
    put(0, 7);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::uint64_t pending_ = 0;
  unsigned count_ = 0;
};

// A frame has a Huffman table of its own, which only a large section pays for.
void compress_sections(std::size_t events, const std::vector<std::string>& sections, std::string& stored) {
  constexpr std::size_t large = 256;
  std::string small;
  put_number(small, events);
  put_number(small, sections.size());
  for (const std::string& section : sections) put_number(small, section.size());
  const auto flush = [&] {
    if (!small.empty()) compress(std::exchange(small, {}), Content::repetitive, stored);
  };
  for (std::size_t section = 0; section < sections.size(); ++section) {
    if (sections[section].size() < large) {
      small += sections[section];
      continue;
    }
    flush();
    compress(sections[section], section >= Section::clock_offsets ? Content::noise : Content::repetitive, stored);
  }
  flush();
}

}  // namespace

const trace::Type& skipped_calls_type() {
  static trace::Catalog own;
  static const trace::Type& type = own.add_type(pmpi::unrecorded);
  return type;
}

void Encoder::add(const trace::Event& event) {
  const bool continues = !thread_of_.empty() && threads_[thread_of_.back()].number == event.thread;
  const std::uint32_t place = continues ? thread_of_.back() : place_of_thread(event.thread);
  Thread& thread = threads_[place];
  const std::uint32_t number = kind_of(event, thread);
  Kind& kind = kinds_[number];
  const trace::Type& type = *event.type;

  std::array<std::uint64_t, most_attributes> values;  // NOLINT(*-member-init)
  values[Attribute::depth] = event.depth;
  values[Attribute::site] = event.site;
  values[Attribute::path] = event.path;
  values[Attribute::label] = number_of(event.label, kind.last_texts[0]);
  values[Attribute::omp_thread] = event.context.thread;
  values[Attribute::parallel] = event.context.parallel;
  std::size_t count = Attribute::first_scalar;
  for (std::size_t slot = 0; slot < type.scalar_count; ++slot) values[count++] = event.values.scalars[slot];
  if (type.site != nullptr) values[Attribute::first_scalar + type.site->slot] = 0;
  for (std::size_t slot = 0; slot < type.variable_count; ++slot)
    values[count++] = number_of(event.values.variables[slot], kind.last_texts[1 + slot]);

  if (kind.events == 0) [[unlikely]] {
    std::copy_n(values.begin(), count, kind.first.begin());
    if (reads_clock(type)) start_column(number, Attribute::first_scalar);
  }
  for (std::size_t attribute = 0; attribute < count; ++attribute) {
    if ((kind.varying >> attribute & 1) == 0) [[likely]] {
      if (values[attribute] == kind.first[attribute]) continue;
      start_column(number, attribute);
    }
    columns_[kind.column[attribute]].values.push_back(values[attribute]);
  }
  ++kind.events;

  const auto time = static_cast<std::uint64_t>(event.time.count());
  if (!times_.empty()) {
    kind.gap_bits[0] += std::bit_width(time - times_.back());
    kind.gap_bits[1] += std::bit_width(time - std::max(thread.last_time, times_.front()));
  }
  thread.last_time = time;
  thread_of_.push_back(place);
  kind_of_.push_back(number);
  times_.push_back(time);
}

std::uint32_t Encoder::place_of_thread(std::uint32_t number) {
  std::uint32_t& known = thread_places_[number];
  if (known == 0) {
    threads_.emplace_back().number = number;
    known = static_cast<std::uint32_t>(threads_.size());
  }
  return known - 1;
}

// What has no place of its own is told apart by the slice that it lies in, or ends. Samples fall anywhere.
std::uint32_t Encoder::kind_of(const trace::Event& event, Thread& thread) {
  const trace::Type& type = *event.type;
  const std::uint32_t depth = std::min(event.depth, deepest_told_apart);
  std::uint64_t detail = 0;
  if (type.shape == Shape::enter) {
    detail = std::uint64_t{event.site} << 16 | depth << 8 | event.variant();
  } else if (type.source != Source::sampling && !thread.entered.empty()) {
    detail = thread.entered.back();
  }
  const std::uint32_t type_number = stored_number(type);
  std::uint32_t& known = kind_by_key_[detail << 16 ^ type_number];
  if (known == 0) [[unlikely]] {
    types_->resize(std::max<std::size_t>(types_->size(), type_number + 1));
    (*types_)[type_number] = kinds_.emplace_back().type = &type;
    known = static_cast<std::uint32_t>(kinds_.size());
  }
  if (type.shape != Shape::instant) thread.entered.resize(std::max(depth, 1U) - 1);
  if (type.shape == Shape::enter) thread.entered.push_back(known);
  return known - 1;
}

std::uint64_t Encoder::number_of(std::string_view text, std::uint64_t& last) {
  if (text.empty()) return 0;
  if (texts_[last] == text) return last;
  if (const auto known = text_numbers_.find(text); known != text_numbers_.end()) return last = known->second;
  text_bytes_ += text.size();
  last = texts_.size();
  text_numbers_.emplace(texts_.emplace_back(text), last);
  return last;
}

void Encoder::start_column(std::uint32_t kind, std::size_t attribute) {
  Kind& owner = kinds_[kind];
  owner.varying |= 1U << attribute;
  owner.column[attribute] = static_cast<std::uint32_t>(columns_.size());
  Column& column = columns_.emplace_back();
  column.kind = kind;
  column.attribute = static_cast<std::uint8_t>(attribute);
  column.register_number = register_for(*owner.type, attribute);
  column.values.assign(owner.events, owner.first[attribute]);
  if (attribute == Attribute::first_scalar && reads_clock(*owner.type)) column.base = Base::clock;
}

std::string Encoder::finish() {
  Sections sections(Section::time_symbols);
  find_differences(sections);
  choose_bases();
  write_kinds(sections);
  write_order(sections);
  for (std::size_t text = 1; text < texts_.size(); ++text) put_text(sections[Section::texts], texts_[text]);
  std::string stored;
  put_text(stored, write_times(sections));
  compress_sections(size(), sections, stored);
  *this = Encoder(*types_);
  return stored;
}

void Encoder::find_differences(Sections& sections) {
  for (Column& column : columns_) {
    for (auto& differences : column.differences) differences.resize(column.values.size());
  }
  std::array<std::uint64_t, register_count> registers{};
  std::vector<std::uint32_t> seen(kinds_.size());
  std::uint64_t clock_offset = 0;
  for (std::size_t event = 0; event < size(); ++event) {
    const Kind& kind = kinds_[kind_of_[event]];
    const std::uint32_t row = seen[kind_of_[event]]++;
    for (std::uint32_t left = kind.varying; left != 0; left &= left - 1) {
      Column& column = columns_[kind.column[std::countr_zero(left)]];
      const std::uint64_t value = column.values[row];
      if (column.base == Base::clock) {
        const std::uint64_t offset = nanoseconds_of(value) - times_[event];
        put_number(sections[Section::clock_offsets], zigzag(offset - std::exchange(clock_offset, offset)));
        put_number(sections[Section::clock_errors], zigzag(value - seconds_of(nanoseconds_of(value))));
        continue;
      }
      // The table of kinds holds the first value less its difference, so that one may be any.
      column.differences[0][row] = row > 0 ? value - column.values[row - 1] : column.values[1] - value;
      column.differences[1][row] = value - std::exchange(registers[column.register_number], value);
      column.differences[2][row] = value - threads_[thread_of_[event]].number;
    }
  }
}

void Encoder::choose_bases() {
  for (Column& column : columns_) {
    if (column.base == Base::clock) continue;
    if (!is_steady(column.differences[0])) column.differences[0][0] = 0;
    std::array<std::size_t, 3> costs{};
    std::ranges::transform(column.differences, costs.begin(), cost_of);
    costs[0] += std::bit_width(column.values[0]);
    column.base = static_cast<Base>(std::ranges::min_element(costs) - costs.begin());
  }
}

void Encoder::write_kinds(Sections& sections) {
  std::array<bool, register_count> is_shared{};
  for (const Column& column : columns_) is_shared[column.register_number] |= column.base == Base::shared;
  // By type, so that what is alike lies together.
  std::vector<std::uint32_t> order(kinds_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t kind) { return std::pair(stored_number(*kinds_[kind].type), kind); });
  for (const Kind& kind : kinds_) put_number(sections[Section::kind_types], stored_number(*kind.type));

  std::array<std::uint64_t, most_attributes> last{};
  const trace::Type* last_type = nullptr;
  for (const std::uint32_t number : order) {
    const Kind& kind = kinds_[number];
    if (std::exchange(last_type, kind.type) != kind.type) last = {};
    std::uint32_t differing = 0;
    for (std::size_t attribute = 0; attribute < attribute_count(*kind.type); ++attribute) {
      std::uint64_t initial = kind.first[attribute];
      if ((kind.varying >> attribute & 1) != 0) {
        const Column& column = columns_[kind.column[attribute]];
        write_column(column, initial = last[attribute], is_shared[column.register_number], sections);
      }
      if (initial == last[attribute]) continue;
      differing |= 1U << attribute;
      put_number(sections[Section::kind_values], zigzag(initial - std::exchange(last[attribute], initial)));
    }
    put_number(sections[Section::kind_masks], differing);
    put_number(sections[Section::kind_masks], kind.varying);
  }
}

void Encoder::write_column(const Column& column, std::uint64_t& initial, bool is_shared, Sections& sections) const {
  std::string& table = sections[Section::column_table];
  if (column.base == Base::clock) return table.push_back(static_cast<char>(Base::clock));
  const std::vector<std::uint64_t>& differences = column.differences.at(static_cast<std::size_t>(column.base));
  if (column.base == Base::own) initial = column.values[0] - differences[0];
  const bool has_step = is_steady(differences);
  table.push_back(static_cast<char>(static_cast<unsigned>(column.base) | (has_step ? Rule::is_steady : 0U) |
                                    (is_shared ? Rule::has_register : 0U)));
  if (is_shared) table.push_back(static_cast<char>(column.register_number));
  if (has_step) return put_number(table, zigzag(differences[0]));
  std::string& all = sections[Section::differences];
  const std::size_t start = all.size();
  for (const std::uint64_t difference : differences) put_number(all, zigzag(difference));
  put_number(table, all.size() - start);
}

void Encoder::write_order(Sections& sections) const {
  std::vector<std::string> columns(threads_.size());
  // Both hold a kind plus one.
  std::vector<std::uint32_t> last_kinds(threads_.size());
  std::vector<std::uint32_t> followers(kinds_.size() + 1);
  std::uint32_t known = 0;
  std::size_t run_start = 0;
  for (std::size_t event = 0; event < size(); ++event) {
    const std::uint32_t thread = thread_of_[event];
    const std::uint32_t kind = kind_of_[event];
    const bool is_as_before =
        std::exchange(followers[std::exchange(last_kinds[thread], kind + 1)], kind + 1) == kind + 1;
    put_number(columns[thread], is_as_before    ? std::uint32_t{KindCode::as_before}
                                : kind == known ? std::uint32_t{KindCode::next_new}
                                                : kind + KindCode::first_known);
    known = std::max(known, kind + 1);
    if (event + 1 < size() && thread_of_[event + 1] == thread) continue;
    const std::size_t before = run_start > 0 ? thread_of_[run_start - 1] : 0;
    put_number(sections[Section::thread_steps], (thread + threads_.size() - before) % threads_.size());
    put_number(sections[Section::run_lengths], event + 1 - std::exchange(run_start, event + 1));
  }
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    put_number(sections[Section::thread_table], threads_[thread].number);
    put_number(sections[Section::thread_table], columns[thread].size());
    sections[Section::kinds] += columns[thread];
  }
}

// Returns the raw bits.
std::string Encoder::write_times(Sections& sections) {
  // The gap on its own thread is never shorter. Where it is nearly as short, it is the one that repeats.
  const auto follows_thread = [](const Kind& kind) { return kind.gap_bits[1] <= kind.gap_bits[0] + kind.events / 2; };
  BitWriter raw;
  std::vector<std::uint8_t> symbols(size());
  for (Thread& thread : threads_) thread.last_time = times_.front();
  for (std::size_t event = 1; event < size(); ++event) {
    const std::uint64_t on_thread = std::exchange(threads_[thread_of_[event]].last_time, times_[event]);
    const std::uint64_t gap = times_[event] - (follows_thread(kinds_[kind_of_[event]]) ? on_thread : times_[event - 1]);
    const unsigned symbol = TimeSymbol::of(gap);
    symbols[event] = static_cast<std::uint8_t>(symbol);
    if (symbol == TimeSymbol::escape) {
      raw.put(gap, 32);
      raw.put(gap >> 32, 32);
    } else if (symbol >= TimeSymbol::exact) {
      raw.put(gap, TimeSymbol::raw_bits(symbol));
    }
  }
  const std::vector<std::uint8_t> classes = find_time_classes(kind_of_, symbols, kinds_.size());
  sections.resize(sections.size() + std::ranges::max(classes) + 1);
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
    sections[Section::kind_timing].push_back(
        static_cast<char>(2 * classes[kind] + (follows_thread(kinds_[kind]) ? 1 : 0)));
  for (std::size_t event = 0; event < size(); ++event)
    sections[Section::time_symbols + classes[kind_of_[event]]].push_back(static_cast<char>(symbols[event]));
  return raw.finish();
}

}  // namespace hpctrace::packed
