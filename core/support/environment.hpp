// NAME=VALUE entries, of this process or another.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpctrace {

class Environment {
 public:
  static Environment current();
  // Empty if the process is gone or belongs to another user.
  static Environment of(pid_t pid);

  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  // Puts an item at the front of a colon-separated list.
  void prepend(std::string_view name, const std::string& item);
  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;
};

}  // namespace hpctrace
