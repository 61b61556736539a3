#pragma once

#include "trace/ctf/widths.hpp"
#include "trace/model/catalog.hpp"
#include "trace/raw/magnitudes.hpp"

namespace hpctrace {

// They may still be too narrow for the depth of slices, or the number of sites.
ctf::Widths narrowest_widths(const raw::Magnitudes& found, const trace::Catalog& catalog, std::uint64_t highest_number);

}  // namespace hpctrace
