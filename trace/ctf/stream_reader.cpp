#include "trace/ctf/stream_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/format/packet.hpp"
#include "core/format/record.hpp"
#include "trace/model/whole_rank_gap.hpp"

namespace hpctrace::ctf {
namespace {

constexpr std::uint64_t latest_time = std::uint64_t{1} << 61;

// More than all the numbers of one event.
constexpr std::size_t most_number_bytes = 8 * (max_scalar_fields + max_variable_fields + 12);

// Reading past the end gives zeros, and `is_intact` then says no. Unless it `is_near_end`, numbers are read
// unchecked: `most_number_bytes` must lie beyond the end, which only texts and lists keep to.
template <bool is_near_end>
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  std::uint64_t number(std::size_t width, std::uint64_t mask) {
    if constexpr (is_near_end) {
      std::uint64_t value = 0;
      std::ranges::copy(take(width), reinterpret_cast<char*>(&value));
      return value;
    } else {
      return load<std::uint64_t>(std::exchange(at_, at_ + width)) & mask;
    }
  }
  std::uint64_t number(std::size_t width) { return number(width, mask_of(width)); }

  std::string_view take(std::size_t size) {
    if (size > room()) {
      is_intact_ = false;
      return {};
    }
    at_ += size;
    return {at_ - size, size};
  }

  std::string_view string() {
    const std::string_view text = take(strnlen(at_, room()) + 1);
    return text.substr(0, text.size() - 1);
  }

  [[nodiscard]] bool is_intact() const { return is_intact_; }
  [[nodiscard]] const char* position() const { return at_; }

 private:
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(std::max<std::ptrdiff_t>(end_ - at_, 0)); }

  const char* at_;
  const char* end_;
  bool is_intact_ = true;
};

// The packet that `bytes` begins with; empty if it is not intact.
std::string_view intact_packet(std::string_view bytes) {
  if (bytes.size() < sizeof(PacketStart)) return {};
  const auto start = load<PacketStart>(bytes.data());
  const std::uint64_t size = start.packet_bits / 8;
  if (start.magic != magic || size < sizeof start || size > std::min(bytes.size(), max_packet_bytes)) return {};
  return start.checksum == checksum(bytes.substr(checked_from, size - checked_from)) ? bytes.substr(0, size) : "";
}

}  // namespace

StreamReader::Plan::Plan(const trace::Type& declared, std::uint32_t id, const Widths& widths)
    : type(&declared),
      is_enumerated(id >= enumerated_bit),
      function_width(widths.function_of(declared)),
      path_width(widths.path_of(declared)),
      has_site_in_label(declared.is_openmp() && declared.shape == Shape::enter && declared.site == nullptr) {
  for (const Field& field : declared.fields) {
    const std::uint8_t width = widths.of(id % enumerated_bit, field);
    steps.push_back({mask_of(width), sign_bit(field, width), mask_of(field.width), width, field.slot,
                     field.kind == FieldKind::text});
  }
}

StreamReader::StreamReader(fs::path path, int rank, Shared& shared, trace::Time from)
    : path_(std::move(path)), expected_events_(shared.contents.events_by_rank.at(rank)), shared_(shared) {
  errno = 0;
  file_ = Mapping(try_open(path_, O_RDONLY), Mapping::Access::read);
  if (!file_ && errno == ENOMEM) {
    throw Error(
        fmt::format("cannot map {}: this process may map no more. Share the ranks among several, with "
                    "mpiexec, or raise vm.max_map_count or ulimit -v.",
                    path_.string()));
  }
  event_.rank = rank;
  event_.values = {scalars_.data(), variables_.data()};
  if (from > trace::Time{}) pass_over(static_cast<std::uint64_t>(from.count()));
  advance();
  keep_to_one_step();
}

// It goes by the headers alone. Where one is damaged, reading finds the next intact packet as usual.
void StreamReader::pass_over(std::uint64_t time) {
  const std::string_view bytes = file_.bytes();
  for (std::size_t at = 0; at + sizeof(PacketStart) <= bytes.size();) {
    const auto start = load<PacketStart>(bytes.data() + at);
    const std::uint64_t size = start.packet_bits / 8;
    if (start.magic != magic || size < sizeof start || size > max_packet_bytes) return;
    forgotten_ = next_packet_ = at;
    events_seen_ = start.first_event;
    if (start.last_time >= time) return;
    at += size;
  }
}

void StreamReader::read_until(trace::Time limit, trace::EventSink& sink) {
  const std::uint64_t end_of_turn = events_seen_ + shared_.shortest_turn;
  do {
    if (gap_ != 0) [[unlikely]] {
      send_gap(sink);
      continue;
    }
    ++shared_.integrity.events;
    sink.add(event_);
    advance();
  } while (next_time() < (events_seen_ < end_of_turn ? trace::never : limit));
  keep_to_one_step();
}

// A fault maps this much, or a whole large folio. The checksum brings in a whole packet.
void StreamReader::keep_to_one_step() {
  constexpr std::size_t step = std::size_t{64} << 10;
  const std::size_t read = (next_packet_ - rest_.size()) / step * step;
  if (shared_.holds_packets || std::exchange(kept_, read) == read) return;
  file_.forget(0, read);
  file_.forget(read + step, file_.bytes().size());
}

void StreamReader::advance() {
  const auto end_stream = [this]() __attribute__((noinline)) {
    skip_to(expected_events_);
    if (events_seen_ > expected_events_) shared_.integrity.damage.insert(path_.string() + " is from another run");
    event_.time = trace::never;
  };
  while (rest_.empty() || !decode()) {
    if (!open_next_packet()) return end_stream();
  }
  ++events_seen_;
}

bool StreamReader::decode() {
  const bool has_room = rest_.size() > most_number_bytes;
  return (has_room && decode_from(Bytes<false>(rest_.substr(0, rest_.size() - most_number_bytes)))) ||
         decode_from(Bytes<true>(rest_));
}

template <class Input>
bool StreamReader::decode_from(Input bytes) {
  const std::uint64_t header = bytes.number(6);
  const std::size_t id = place_of(header);
  if (id >= shared_.plans.size() || shared_.plans[id].type == nullptr) return false;
  Plan& plan = shared_.plans[id];
  const trace::Type& type = *plan.type;
  const Widths& widths = shared_.contents.widths;
  const std::size_t number_width = widths.number;
  const std::uint64_t number_mask = mask_of(number_width);

  const auto text = [&]() -> std::string_view {
    if (!plan.is_enumerated) [[likely]]
      return bytes.string();
    const auto found = shared_.contents.texts.find(bytes.number(sizeof(std::uint64_t)));
    return found != shared_.contents.texts.end() ? std::string_view(found->second) : "";
  };

  event_.type = &type;
  bytes.number(number_width, 0);  // The rank, which the file's name has told.
  event_.thread = static_cast<std::uint32_t>(bytes.number(number_width, number_mask));
  event_.depth = type.shape != Shape::instant ? static_cast<std::uint32_t>(bytes.number(widths.depth)) : 0;
  event_.label = type.shape == Shape::enter ? text() : "";
  for (const Plan::Step& step : plan.steps) {
    if (step.width != 0) [[likely]] {
      scalars_[step.slot] = ((bytes.number(step.width, step.mask) ^ step.sign) - step.sign) & step.declared_mask;
    } else {
      variables_[step.slot] = step.is_text ? text() : bytes.take(8 * bytes.number(2));
    }
  }
  event_.context = {};
  if (type.has_omp_context())
    event_.context = {static_cast<std::uint32_t>(bytes.number(number_width, number_mask)),
                      bytes.number(widths.parallel)};
  event_.path = trace::no_path;
  if (plan.path_width != 0) {
    bytes.number(plan.function_width, 0);
    const std::uint64_t path = bytes.number(plan.path_width);
    if (path < shared_.path_count) event_.path = static_cast<trace::PathId>(path);
  }
  if (plan.is_enumerated) bytes.number(1);
  if (!bytes.is_intact()) return false;

  event_.site = plan.has_site_in_label ? site_in_label(plan) : static_cast<trace::SiteId>(event_.bits(type.site));
  if (event_.site >= shared_.site_count) event_.site = trace::unknown_site;
  time_ = std::min(time_ + static_cast<std::uint32_t>((header >> 16) - time_), latest_time);
  event_.time = trace::Time(time_);
  rest_.remove_prefix(static_cast<std::size_t>(bytes.position() - rest_.data()));
  return true;
}

trace::SiteId StreamReader::site_in_label(Plan& plan) const {
  if (event_.label != plan.last_label) {
    plan.last_label = event_.label;
    const auto found = shared_.sites_by_brief.find(plan.last_label.substr(plan.last_label.find(' ') + 1));
    plan.last_site = found != shared_.sites_by_brief.end() ? found->second : trace::unknown_site;
  }
  return plan.last_site;
}

// In an older trace, only the rank of its first event tells.
bool StreamReader::is_ours(std::string_view packet) const {
  const Contents& contents = shared_.contents;
  if (const auto own = contents.checksums.find(event_.rank); own != contents.checksums.end())
    return std::ranges::binary_search(own->second, load<PacketStart>(packet.data()).checksum);
  Bytes<true> first_event(packet.substr(sizeof(PacketStart)));
  first_event.take(6);
  return std::cmp_equal(first_event.number(contents.widths.number), event_.rank);
}

bool StreamReader::open_next_packet() {
  const std::string_view bytes = file_.bytes();
  const std::string_view mark(reinterpret_cast<const char*>(&magic), sizeof magic);
  file_.forget(std::exchange(forgotten_, std::min(next_packet_, bytes.size())), std::min(next_packet_, bytes.size()));
  rest_ = {};
  for (; next_packet_ < bytes.size(); next_packet_ = bytes.find(mark, next_packet_ + 1)) {
    const std::string_view packet = intact_packet(bytes.substr(next_packet_));
    if (packet.empty() || !is_ours(packet)) {
      if (!packet.empty()) is_foreign_ = true;
      if (!first_damage_) first_damage_ = next_packet_;
      continue;
    }
    const auto start = load<PacketStart>(packet.data());
    if (start.first_event < events_seen_) continue;
    skip_to(start.first_event);
    time_ = std::clamp(start.first_time, time_, latest_time);
    rest_ = packet.substr(sizeof start);
    kept_.reset();
    next_packet_ += packet.size();
    return true;
  }
  return false;
}

void StreamReader::skip_to(std::uint64_t event_number) {
  if (event_number <= events_seen_) return;
  const std::uint64_t missing = event_number - std::exchange(events_seen_, event_number);
  if (gap_ == 0) gap_time_ = trace::Time(time_);
  gap_ += missing;
  shared_.integrity.lost[{event_.rank, -1}] += missing;
  shared_.integrity.damage.insert(
      is_foreign_     ? path_.string() + " is from another rank or run"
      : first_damage_ ? fmt::format("{} is cut short or broken at byte {}", path_.string(), *first_damage_)
                      : fmt::format("{} is {}", path_.string(), file_ ? "cut short" : "missing or empty"));
}

void StreamReader::send_gap(trace::EventSink& sink) {
  const Scalars scalars{std::exchange(gap_, 0)};
  for (const trace::Type* type : {shared_.gap, shared_.gap_end}) {
    sink.add({.type = type,
              .time = gap_time_,
              .rank = event_.rank,
              .depth = 1,
              .label = trace::whole_rank_gap,
              .context = {},
              .values = {scalars.data(), variables_.data()}});
  }
}

}  // namespace hpctrace::ctf
