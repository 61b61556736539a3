// Matches messages and collectives for the analyses that listen to its traffic.
#pragma once

#include "analysis/model/pass.hpp"
#include "trace/matching/traffic.hpp"

namespace hpctrace::analysis {

// Operations are known by the user's line, past any wrappers.
inline void add_at_place(Traffic& traffic, const Event& event, const Catalog& catalog) {
  const SiteId place = catalog.place_of(event);
  if (place == event.site) return traffic.add(event);
  Event moved = event;
  moved.site = place;
  traffic.add(moved);
}

class Matching final : public Analysis {
 public:
  explicit Matching(Pass& pass)
      : pass_(pass), catalog_(pass.work.trace.catalog()), router_(pass.workers, pass.work.partition, catalog_) {}

  void listen(TrafficListener& listener) { traffic_.listen(listener); }
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

  [[nodiscard]] bool takes(const trace::Type& type) const override {
    return !type.is_openmp() && type.source != Source::sampling;
  }
  void add(const Event& event) override { add_at_place(traffic_, event, catalog_); }
  void trade() override { traffic_.trade(); }
  void finish() override { traffic_.finish(pass_.overview.integrity); }

 private:
  Pass& pass_;
  const Catalog& catalog_;
  Router router_;
  Traffic traffic_{{}, &router_};
};

}  // namespace hpctrace::analysis
