// The two activities that a call or construct gives its name to. Their site is the user's line, past any wrappers.
#pragma once

#include "analysis/waits/activities.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::analysis::waits {

struct Names {
  ActivityId before = Activities::unrecorded;
  ActivityId inside = Activities::unrecorded;
};

class ActivityNames {
 public:
  ActivityNames(Activities& activities, const Catalog& names) : catalog(names), activities_(activities) {}

  Names of(const Event& event) {
    const SiteId site = catalog.place_of(event);
    Names& names = known_[std::uint64_t{site} << 32 | std::uint64_t{event.type->index} << 8 | event.variant()];
    if (names.inside == Activities::unrecorded) [[unlikely]]
      names = make(event, site);
    return names;
  }
  // For a slice that its label names, or that waits for a device. On a device, `before` is the time until it starts.
  Names of_labelled(const Event& event);
  Names of_call(const std::string& function, SiteId site);

  const Catalog& catalog;

 private:
  Names make(const Event& event, SiteId site);

  Activities& activities_;
  NumberMap<Names> known_;
  NumberMap<Names> labelled_;
};

}  // namespace hpctrace::analysis::waits
