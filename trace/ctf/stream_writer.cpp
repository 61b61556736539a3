#include "trace/ctf/stream_writer.hpp"

#include <algorithm>

#include "core/format/packet.hpp"
#include "core/format/record.hpp"

namespace hpctrace::ctf {
namespace {

constexpr std::size_t max_event_bytes = max_record_size + max_label_bytes + 64;

// Writes all eight bytes and keeps `width`, which is faster than choosing. The buffer has room to spare.
char* put(char* cursor, std::uint64_t value, std::size_t width) {
  store(cursor, value);
  return cursor + width;
}

// Tests eight bytes at a time, as it runs for every slice.
template <bool allows_controls>
bool is_ascii(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  std::uint64_t bits = 0;
  const auto add = [&bits](std::uint64_t word) {
    bits |= allows_controls ? word : word | (word - ' ' * ones) | (word + ones);
  };
  if (text.size() < sizeof bits) {
    for (const char letter : text) add(static_cast<unsigned char>(letter) * ones);
  } else {
    add(load<std::uint64_t>(text.data() + text.size() - sizeof bits));
    for (std::size_t at = 0; at + sizeof bits < text.size(); at += sizeof bits) add(load<std::uint64_t>(&text[at]));
  }
  return (bits & 0x80 * ones) == 0;
}

// A control character in a name stops Trace Compass's flame graph.
bool needs_labels(const trace::Event& event) {
  const trace::Type& type = *event.type;
  if (type.shape == Shape::enter && !is_ascii<false>(event.label)) return true;
  return type.variable_count != 0 && std::ranges::any_of(type.fields, [&](const Field& field) {
           return field.kind == FieldKind::text && !is_ascii<true>(event.values.variables[field.slot]);
         });
}

}  // namespace

StreamWriter::StreamWriter(const fs::path& path, const Widths& widths, DurableFile::Company company)
    : file_(path, company),
      widths_(widths),
      depth_excess_(~mask_of(widths.depth)),
      number_excess_(~mask_of(widths.number)),
      parallel_excess_(~mask_of(widths.parallel)),
      path_excess_(~mask_of(widths.path)) {}

char* StreamWriter::put_text(char* cursor, std::string_view text, bool is_enumerated) {
  if (is_enumerated) [[unlikely]] {
    // A hash, so that all writers agree on it. Trace Compass takes it as signed.
    const std::uint64_t key = std::hash<std::string_view>{}(text) >> 1;
    texts_.try_emplace(key, text);
    return put(cursor, key, sizeof key);
  }
  std::memcpy(cursor, text.data(), text.size());
  cursor[text.size()] = '\0';
  return cursor + text.size() + 1;
}

void StreamWriter::plan_for(const trace::Type& type, std::uint32_t id, Plan& plan) {
  if (type.index >= enumerated_bit) throw Error("the trace declares more event types than its format allows");
  plan.is_used.at(id / enumerated_bit) = true;
  types_used_[id] = &type;
  plan.function_width = widths_.function_of(type);
  plan.path_width = widths_.path_of(type);
  plan.steps.clear();
  for (const Field& field : type.fields) {
    const std::uint8_t width = widths_.of(type.index, field);
    plan.steps.push_back(
        {sign_bit(field, width), mask_of(field.width) & ~mask_of(width), field.kind, field.slot, width});
  }
}

void StreamWriter::add(const trace::Event& event) {
  const trace::Type& type = *event.type;
  const auto time = std::max(static_cast<std::uint64_t>(event.time.count()), last_time_);
  // A packet's first time is whole, so a new one also bridges a gap that 32 bits cannot.
  if (cursor_ >= limit_ || (time - last_time_) >> 32 != 0) [[unlikely]]
    begin_packet(time);
  last_time_ = time;
  ++events_;
  Plan& plan = plans_[type];
  const bool is_enumerated = needs_labels(event);
  const std::uint32_t id = type.index | (is_enumerated ? enumerated_bit : 0);
  if (!plan.is_used[is_enumerated ? 1 : 0]) [[unlikely]]
    plan_for(type, id, plan);

  const std::size_t number_width = widths_.number;
  const std::uint64_t depth = std::min<std::uint32_t>(event.depth, UINT16_MAX);
  std::uint64_t overflow = depth & depth_excess_;
  char* cursor = put(cursor_, id | time << 16, 6);
  cursor = put(cursor, static_cast<std::uint64_t>(event.rank), number_width);
  cursor = put(cursor, event.thread, number_width);
  if (type.shape != Shape::instant) cursor = put(cursor, depth, widths_.depth);
  if (type.shape == Shape::enter) cursor = put_text(cursor, event.label.substr(0, max_label_bytes), is_enumerated);
  const std::uint64_t* scalars = event.values.scalars;
  for (const Plan::Step& step : plan.steps) {
    if (step.width != 0) [[likely]] {
      const std::uint64_t value = step.kind == FieldKind::site ? event.site : scalars[step.slot];
      overflow |= (value + step.sign) & step.excess;
      cursor = put(cursor, value, step.width);
    } else if (const std::string_view bytes = event.values.variables[step.slot]; step.kind == FieldKind::text) {
      cursor = put_text(cursor, bytes.empty() ? "" : bytes.substr(0, bytes.find('\0')), is_enumerated);
    } else {
      cursor = std::copy_n(bytes.data(), bytes.size() / 8 * 8, put(cursor, bytes.size() / 8, 2));
    }
  }
  if (type.has_omp_context()) {
    overflow |= (event.context.thread & number_excess_) | (event.context.parallel & parallel_excess_);
    cursor = put(put(cursor, event.context.thread, number_width), event.context.parallel, widths_.parallel);
  }
  if (plan.path_width != 0) {
    overflow |= event.path & path_excess_;
    cursor = put(put(cursor, event.site, plan.function_width), event.path, plan.path_width);
  }
  overflow_ |= overflow;
  cursor_ = is_enumerated ? put(cursor, 1, 1) : cursor;
}

void StreamWriter::begin_packet(std::uint64_t time) {
  end_packet();
  packet_ = file_.room_for(max_packet_bytes);
  cursor_ = packet_ + sizeof start_;
  limit_ = packet_ + max_packet_bytes - max_event_bytes;
  start_.first_time = time;
  start_.first_event = events_;
}

void StreamWriter::end_packet() {
  if (packet_ == nullptr) return;
  if (overflow_ != 0) throw TooNarrow();
  const auto size = static_cast<std::size_t>(cursor_ - packet_);
  start_.magic = magic;
  start_.last_time = last_time_;
  start_.content_bits = start_.packet_bits = 8 * size;
  store(packet_, start_);
  checksums_.push_back(checksum({packet_ + checked_from, size - checked_from}));
  store(packet_ + offsetof(PacketStart, checksum), checksums_.back());
  file_.advance(size);
  packet_ = nullptr;
}

void StreamWriter::finish() {
  end_packet();
  file_.finish();
}

void StreamWriter::describe(int rank, Contents& contents) const {
  contents.events_by_rank[rank] = events_;
  std::ranges::sort(contents.checksums[rank] = checksums_);
  contents.types.insert(types_used_.begin(), types_used_.end());
  contents.texts.insert(texts_.begin(), texts_.end());
}

}  // namespace hpctrace::ctf
