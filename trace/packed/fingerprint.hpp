// A hash of everything that a run of events says, by which a copy is checked against its original.
#pragma once

#include <bit>
#include <functional>

#include "trace/model/event.hpp"

namespace hpctrace::packed {

class Fingerprint final : public trace::EventSink {
 public:
  void add(const trace::Event& event) override {
    const trace::Type& type = *event.type;
    mix(signatures_[type].hash);
    mix(bits_of(event.time));
    mix(std::uint64_t{event.thread} << 32 | event.depth);
    mix(std::uint64_t{event.site} << 32 | event.path);
    mix(bits_of(event.rank) << 32 | event.context.thread);
    mix(event.context.parallel);
    mix(event.label);
    for (std::size_t slot = 0; slot < type.scalar_count; ++slot) {
      if (type.site == nullptr || type.site->slot != slot) mix(event.values.scalars[slot]);
    }
    for (std::size_t slot = 0; slot < type.variable_count; ++slot) mix(event.values.variables[slot]);
    value_ *= odd;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;

  // Two catalogs number the same type differently.
  struct Signature {
    explicit Signature(const trace::Type& type) : hash(std::hash<std::string>{}(type.signature())) {}
    std::uint64_t hash;
  };

  // No step loses a bit, so one changed number always shows.
  void mix(std::uint64_t number) { value_ = std::rotl(value_, 29) + number * odd; }
  void mix(std::string_view text) { mix(text.empty() ? 0 : std::hash<std::string_view>{}(text)); }

  trace::PerType<Signature> signatures_;
  std::uint64_t value_ = 1;
};

}  // namespace hpctrace::packed
