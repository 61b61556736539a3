#include "trace/summary/packet_writer.hpp"

namespace hpctrace::summary {

void PacketWriter::add(const Form* form, Ticks time, Values values) {
  if (form == nullptr) return;
  time = std::max(time, last_);
  const bool fits = sizeof header_ + records_.size() + max_record_size <= max_packet_size && (time - last_) >> 32 == 0;
  if (header_.events != 0 && !fits) write_packet();
  if (header_.events++ == 0) header_.first_ticks = last_ = time;
  const auto append = [this](auto value, std::size_t size) { records_.append(reinterpret_cast<char*>(&value), size); };
  const std::uint64_t all_scalars = (std::uint64_t{1} << form->scalar_count) - 1;
  append((time - std::exchange(last_, time)) << 32 | all_scalars << 16 | literal_bit | form->id, record_header_size);
  for (unsigned slot = 0; slot < form->scalar_count; ++slot) append(values.scalars[slot], form->scalar_widths.at(slot));
  for (const std::string_view whole : std::span(values.variables, form->variable_count)) {
    append(bytes_of(whole).size(), 2);
    records_ += bytes_of(whole);
  }
}

void PacketWriter::add(const Form* form, Ticks time, const Scalars& scalars, std::string_view text) {
  const std::array<std::string_view, max_variable_fields> variables{text};
  add(form, time, Values{scalars.data(), variables.data()});
}

void PacketWriter::skip(std::uint64_t events) {
  if (header_.events != 0) write_packet();
  header_.first_event += events;
}

void PacketWriter::close(bool ends, std::uint32_t status) {
  if (header_.events != 0) write_packet();
  if (!ends) return;
  header_.flags |= PacketHeader::ends_stream;
  header_.process_status = status;
  write_packet();
}

void PacketWriter::write_packet() {
  const std::size_t start = out_.size();
  out_.append(sizeof header_, '\0').append(records_);
  seal_packet(&out_[start], header_, records_.size());
  records_.clear();
  ++header_.sequence;
  header_.first_event += std::exchange(header_.events, 0);
}

}  // namespace hpctrace::summary
