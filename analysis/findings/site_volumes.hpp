// How much the messages and collectives of each call site move. One program has both large and small ones.
#pragma once

#include "analysis/mpi/matching.hpp"
#include "analysis/mpi/volumes.hpp"

namespace hpctrace::analysis::findings {

class SiteVolumes final : public Analysis, TrafficListener {
 public:
  explicit SiteVolumes(Pass& pass) : pass_(pass), takes_all_(pass.selection.is_everything()) {
    pass.need<Matching>().listen(*this);
  }

  void finish() override {
    by_site = pass_.workers.all_reduce(std::move(by_site), [](Amounts& all, const Amounts& more) {
      all.resize(std::max(all.size(), more.size()));
      for (std::size_t site = 0; site < more.size(); ++site) {
        all[site].count += more[site].count;
        all[site].sent += more[site].sent;
      }
    });
  }

  // An operation counts where it is posted and where it is completed. `sent` has the larger of its two amounts.
  using Amounts = std::vector<Volumes::Amount>;
  Amounts by_site;

 private:
  void on_operation(const Operation& operation) override {
    if (!takes_all_ && !(pass_.selection.has_rank(operation.rank) && pass_.selection.has_time(operation.posted.enter)))
      return;
    const std::uint64_t bytes = std::max(operation.sent_bytes, operation.received_bytes);
    count(operation.posted.site, bytes);
    if (operation.completed.site != operation.posted.site) count(operation.completed.site, bytes);
  }

  void count(SiteId site, std::uint64_t bytes) {
    if (site >= by_site.size()) [[unlikely]] {
      // A damaged trace can name any site.
      if (site >= pass_.work.trace.catalog().site_count()) return;
      by_site.resize(site + 1);
    }
    ++by_site[site].count;
    by_site[site].sent += bytes;
  }

  Pass& pass_;
  bool takes_all_;
};

}  // namespace hpctrace::analysis::findings
