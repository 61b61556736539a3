// Lets bytes that everything else depends on survive damage in one place, for 6% more of them.
//
// They are cut into 32 stripes, each with a checksum. Two more hold the XOR of the even stripes and of the odd ones, so
// damage that straddles two is mended too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hpctrace::packed {

std::string with_parity(std::string_view bytes);

// Empty if it is beyond mending.
std::optional<std::string> without_parity(std::string_view stored);

}  // namespace hpctrace::packed
