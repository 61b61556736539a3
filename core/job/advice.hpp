// The way out of an error that came from the system.
#pragma once

#include <cerrno>
#include <string>

#include "core/support/file.hpp"

namespace hpctrace {

// describe_errno names such a limit.
inline bool is_due_to_limit(const std::exception& error) {
  return std::string_view(error.what()).find("(ulimit -") != std::string_view::npos;
}

// `choice` begins with a verb in lower case, and says how to name another folder.
inline Error with_folder_advice(const std::exception& error, std::string choice) {
  const std::string cause = error.what();
  if (is_due_to_limit(error)) return Error{cause + ". Raise that limit."};
  if (cause.ends_with(describe_errno(ENOSPC)) || cause.ends_with(describe_errno(EDQUOT)))
    return Error{cause + ". That file system is full: make room there, or " + choice};
  choice.front() = static_cast<char>(choice.front() - 'a' + 'A');
  return Error{cause + ". " + choice};
}

}  // namespace hpctrace
