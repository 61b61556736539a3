#include "tools/ctf/stream_reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "core/format/packet.hpp"

namespace hpctrace::ctf {
namespace {

constexpr std::uint64_t latest_time = std::uint64_t{1} << 61;

// Reading past the end gives zeros, and `is_intact` then says no.
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  std::uint64_t number(std::size_t width) {
    if (room() >= 8) [[likely]] {
      const std::uint64_t value = load<std::uint64_t>(at_) & ~std::uint64_t{0} >> (64 - 8 * width);
      at_ += width;
      return value;
    }
    std::uint64_t value = 0;
    std::ranges::copy(take(width), reinterpret_cast<char*>(&value));
    return value;
  }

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
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

 private:
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(end_ - at_); }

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

StreamReader::StreamReader(fs::path path, int rank, std::uint64_t expected_events, const Shared& shared)
    : path_(std::move(path)),
      file_(try_open(path_, O_RDONLY), Mapping::Access::read),
      expected_events_(expected_events),
      shared_(shared) {
  event_.rank = rank;
  event_.values = {scalars_.data(), variables_.data()};
  advance();
}

void StreamReader::read_until(trace::Time limit, trace::EventSink& sink) {
  do {
    if (gap_ != 0) [[unlikely]] {
      send_gap(sink);
      continue;
    }
    ++shared_.condition.events;
    sink.add(event_);
    advance();
  } while (next_time() < limit);
}

void StreamReader::advance() {
  while (rest_.empty() || !decode()) {
    if (open_next_packet()) continue;
    skip_to(expected_events_);
    event_.time = trace::never;
    return;
  }
  ++events_seen_;
}

bool StreamReader::decode() {
  Bytes bytes(rest_);
  const std::uint64_t header = bytes.number(6);
  const std::size_t id = header & 0xffff;
  if (id >= shared_.types.size() || shared_.types[id] == nullptr) return false;
  const trace::Type& type = *shared_.types[id];
  time_ = std::min(time_ + static_cast<std::uint32_t>((header >> 16) - time_), latest_time);

  const std::size_t number_width = shared_.number_width;
  event_.type = &type;
  event_.time = trace::Time(time_);
  bytes.number(number_width);  // The rank, which the file's name has told.
  event_.thread = static_cast<std::uint32_t>(bytes.number(number_width));
  event_.depth = type.shape != Shape::instant ? static_cast<std::uint32_t>(bytes.number(2)) : 0;
  event_.label = type.shape == Shape::enter ? bytes.string() : "";
  for (const Field& field : type.fields) {
    if (field.is_variable()) {
      variables_[field.slot] = field.kind == FieldKind::text ? bytes.string() : bytes.take(8 * bytes.number(2));
    } else {
      scalars_[field.slot] = bytes.number(stored_width(field));
    }
  }
  event_.site = static_cast<trace::SiteId>(event_.bits(type.site));
  event_.context = {};
  if (type.has_omp_context())
    event_.context = {static_cast<std::uint32_t>(bytes.number(number_width)), bytes.number(8)};
  rest_ = bytes.rest();
  return bytes.is_intact();
}

bool StreamReader::open_next_packet() {
  const std::string_view bytes = file_.bytes();
  const std::string_view mark(reinterpret_cast<const char*>(&magic), sizeof magic);
  file_.forget(std::exchange(forgotten_, std::min(next_packet_, bytes.size())), std::min(next_packet_, bytes.size()));
  rest_ = {};
  for (; next_packet_ < bytes.size(); next_packet_ = bytes.find(mark, next_packet_ + 1)) {
    const std::string_view packet = intact_packet(bytes.substr(next_packet_));
    if (packet.empty()) {
      if (!first_damage_) first_damage_ = next_packet_;
      continue;
    }
    const auto start = load<PacketStart>(packet.data());
    if (start.first_event < events_seen_) continue;
    skip_to(start.first_event);
    time_ = std::clamp(start.first_time, time_, latest_time);
    rest_ = packet.substr(sizeof start);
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
  shared_.condition.lost[{event_.rank, -1}] += missing;
  shared_.condition.damage.insert(
      first_damage_ ? fmt::format("{} is cut short or broken at byte {}", path_.string(), *first_damage_)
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
