// The distinct names of a process's regions, or of its counters. Finding one takes no lock.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "core/events/user.hpp"

namespace hpctrace::user {

struct Name {
  std::string given;  // As the program spelt it, up to the longest that is kept.
  std::string shown;
  std::uint32_t number;
  bool is_selected;  // By --include and --exclude.
};

// A null or overlong text is replaced or cut, with a warning.
std::string_view bounded(const char* text) noexcept;

class NameTable {
 public:
  enum class Kind : bool { regions, counters };

  explicit NameTable(Kind kind) : kind_(kind) {}

  // Names last as long as the process. Only while the recorder runs.
  const Name& find(const char* text) noexcept;

 private:
  using Slot = std::atomic<const Name*>;

  // Where the name is, or the empty slot where it belongs.
  Slot& slot_for(std::string_view text) const noexcept;
  const Name& add(std::string_view text) noexcept;
  const Name* define(std::string_view text) noexcept;

  static constexpr std::size_t slot_count = std::size_t{2} * max_names;

  Kind kind_;
  // From calloc, so that pages never used cost nothing.
  Slot* slots_ = static_cast<Slot*>(std::calloc(slot_count, sizeof(Slot)));
  Slot overflow_ = nullptr;
  std::mutex lock_;
  std::uint32_t count_ = 0;
};

NameTable& region_names() noexcept;
NameTable& counter_names() noexcept;

}  // namespace hpctrace::user
