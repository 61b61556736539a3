// Matches messages and collectives for the analyses that listen to its traffic.
#pragma once

#include "analysis/model/pass.hpp"
#include "trace/matching/traffic.hpp"

namespace hpctrace::analysis {

class Matching final : public Analysis {
 public:
  explicit Matching(Pass& pass) : pass_(pass), router_(pass.workers, pass.work.partition, pass.work.trace.catalog()) {}

  void listen(TrafficListener& listener) { traffic_.listen(listener); }
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

  [[nodiscard]] bool takes(const trace::Type& type) const override { return !type.is_openmp(); }
  void add(const Event& event) override { traffic_.add(event); }
  void trade() override { traffic_.trade(); }
  void finish() override { traffic_.finish(pass_.overview.integrity); }

 private:
  Pass& pass_;
  Router router_;
  Traffic traffic_{{}, &router_};
};

}  // namespace hpctrace::analysis
