#include "core/support/environment.hpp"

#include <unistd.h>

#include "core/support/process.hpp"

namespace hpctrace {
namespace {

bool defines(std::string_view entry, std::string_view name) {
  return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

}  // namespace

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    environment.entries_.emplace_back(*entry);
  return environment;
}

Environment Environment::of(pid_t pid) {
  Environment environment;
  environment.entries_ = environment_entries_of(pid);
  return environment;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  for (const std::string& entry : entries_) {
    if (defines(entry, name)) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Environment::set(std::string_view name, std::string_view value) {
  unset(name);
  entries_.push_back(std::string(name).append("=").append(value));
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries_, [name](const std::string& entry) { return defines(entry, name); });
}

void Environment::prepend(std::string_view name, const std::string& item) {
  const std::string others = get(name).value_or("");
  set(name, others.empty() ? item : item + ":" + others);
}

}  // namespace hpctrace
