// The distinct names of a process's regions, kernels or counters. Finding one takes no lock.
#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "core/events/user.hpp"

#pragma GCC visibility push(default)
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
  // Filters know its names by this group and family.
  NameTable(std::string_view group, std::string_view family) : group_(group), family_(family) {}

  // Names last as long as the process. Only while the recorder runs.
  const Name& find(const char* text) noexcept;

 private:
  using Slot = std::atomic<const Name*>;

  // Where the name is, or the empty slot where it belongs.
  Slot& slot_for(std::string_view text) const noexcept;
  const Name& add(std::string_view text) noexcept;
  const Name* define(std::string_view text, std::uint32_t number) const noexcept;

  static constexpr std::size_t slot_count = std::size_t{2} * max_names;

  std::string_view group_;
  std::string_view family_;
  // From calloc, so that pages never used cost nothing.
  Slot* slots_ = static_cast<Slot*>(std::calloc(slot_count, sizeof(Slot)));
  Slot overflow_ = nullptr;
  std::mutex lock_;
};

// Starts the recorder and declares the user's events, the first time. False if the process is not recorded.
bool start_names() noexcept;

NameTable& region_names() noexcept;
NameTable& kokkos_names() noexcept;
NameTable& gpu_names() noexcept;
NameTable& counter_names() noexcept;

}  // namespace hpctrace::user
#pragma GCC visibility pop
