#include "trace/finish/write_summary.hpp"

#include "trace/ctf/durable_file.hpp"
#include "trace/finish/write_ctf.hpp"
#include "trace/summary/last_events.hpp"
#include "trace/summary/summarise.hpp"
#include "trace/summary/summary_folder.hpp"

namespace hpctrace {

std::optional<trace::Integrity> write_summary(const TraceFolder& folder, const fs::path& target) {
  const summary::Summary totals = summary::summarise(folder, false);
  if (totals.ranks.empty()) return std::nullopt;
  if (!totals.integrity.unfinished_ranks.empty()) {
    const TraceFolder restated(target);
    summary::write_last_events(folder, restated);
    trace::Alone alone;
    raw::RawTrace raw(restated, alone);
    fs::create_directory(target / summary::last_events_name);
    write_ctf(raw, target / summary::last_events_name, alone);
    fs::remove_all(restated.raw());
  }
  write_file(target / summary::totals_name, summary::to_file(totals));
  ctf::make_durable(target / summary::totals_name);
  ctf::make_durable(target);
  return totals.integrity;
}

}  // namespace hpctrace
