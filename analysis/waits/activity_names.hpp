// The two activities that a call or construct gives its name to.
#pragma once

#include "analysis/waits/activities.hpp"

namespace hpctrace::analysis::waits {

struct Names {
  ActivityId before = Activities::unrecorded;
  ActivityId inside = Activities::unrecorded;
};

class ActivityNames {
 public:
  explicit ActivityNames(Activities& activities) : activities_(activities) {}

  Names of(const Event& event) {
    Names& names = known_[std::uint64_t{event.site} << 32 | std::uint64_t{event.type->index} << 8 | event.variant()];
    if (names.inside == Activities::unrecorded) [[unlikely]]
      names = make(event);
    return names;
  }
  Names of_call(const std::string& function, SiteId site);

 private:
  Names make(const Event& event);

  Activities& activities_;
  NumberMap<Names> known_;
};

}  // namespace hpctrace::analysis::waits
