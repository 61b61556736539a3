#pragma once

#include <string>

namespace hpctrace::test {

inline const std::string showcase = "pictures/programs/showcase.c";

}  // namespace hpctrace::test
