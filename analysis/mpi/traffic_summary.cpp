#include "analysis/mpi/traffic_summary.hpp"

#include "analysis/mpi/matching.hpp"

namespace hpctrace::analysis {
namespace {

struct Description {
  std::uint64_t identity = 0;
  std::tuple<Time, int, std::uint32_t> defined;
  std::pair<Time, int> named;
  std::string given_name;
  int size = 0;
  bool is_inter = false;

  static auto members(auto& self) {
    return std::tie(self.identity, self.defined, self.named, self.given_name, self.size, self.is_inter);
  }
};

struct Part {
  std::vector<Description> communicators;  // By the worker's own ids.
  Volumes volumes;
  std::uint64_t unmatched = 0;
  std::uint64_t unknown = 0;
  std::uint64_t mismatched = 0;

  static auto members(auto& self) {
    return std::tie(self.communicators, self.volumes, self.unmatched, self.unknown, self.mismatched);
  }
};

std::vector<Description> in_order_of_definition(const std::vector<Part>& parts) {
  std::map<std::uint64_t, Description> by_identity;
  for (const Part& part : parts) {
    for (const Description& one : part.communicators) {
      Description& known = by_identity.try_emplace(one.identity, one).first->second;
      known.defined = std::min(known.defined, one.defined);
      if (one.named > known.named) std::tie(known.named, known.given_name) = std::tie(one.named, one.given_name);
    }
  }
  std::vector<Description> all;
  for (auto& [identity, one] : by_identity) all.push_back(std::move(one));
  std::ranges::sort(all, {}, &Description::defined);
  return all;
}

void summarise(const Traffic& traffic, Volumes volumes, trace::Workers& workers, TrafficSummary& summary) {
  Part own{{},
           std::move(volumes),
           traffic.messages().unmatched(),
           traffic.messages().unknown(),
           traffic.collectives().mismatched()};
  for (const Communicator& one : traffic.communicators().all())
    own.communicators.push_back({one.identity, one.defined, one.named, one.given_name, one.size(), one.is_inter()});
  const std::vector<Part> parts = workers.gather(std::move(own));

  std::map<std::uint64_t, std::uint32_t> ids;
  for (const Description& one : in_order_of_definition(parts)) {
    const std::uint32_t id = ids[one.identity] = static_cast<std::uint32_t>(summary.communicators.size());
    summary.communicators.push_back(
        {Communicator{.id = id, .given_name = one.given_name}.name(), one.size, one.is_inter});
  }
  for (const Part& part : parts) {
    std::vector<std::uint32_t> own_ids(part.communicators.size());
    std::ranges::transform(part.communicators, own_ids.begin(),
                           [&](const Description& one) { return ids.at(one.identity); });
    summary.volumes.include(part.volumes, own_ids);
    summary.unmatched_messages += part.unmatched;
    summary.unknown_messages += part.unknown;
    summary.mismatched_collectives += part.mismatched;
  }
}

class TrafficVolumes final : public Analysis {
 public:
  explicit TrafficVolumes(Pass& pass)
      : pass_(pass),
        matching_(pass.need<Matching>()),
        matched_(volumes_, pass.selection),
        accesses_(volumes_, matching_.traffic().communicators(), pass.selection) {
    matching_.listen(matched_);
  }

  [[nodiscard]] bool takes(const trace::Type& type) const override { return AccessVolumes::takes(type); }
  void add(const Event& event) override { accesses_.add(event); }
  void finish() override {
    summarise(matching_.traffic(), std::move(volumes_), pass_.workers, pass_.result<TrafficSummary>());
  }

 private:
  Pass& pass_;
  Matching& matching_;
  Volumes volumes_;
  MatchedVolumes matched_;
  AccessVolumes accesses_;
};

}  // namespace

void analyse(Pass& pass, TrafficSummary& /*result*/) { pass.need<TrafficVolumes>(); }

}  // namespace hpctrace::analysis
