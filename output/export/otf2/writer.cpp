// OTF2. A rank is a location group, a thread is a location, and a slice is a visit to a region.
#include "output/common/warnings.hpp"
#include "output/export/formats.hpp"
#include "output/export/otf2/mpi_records.hpp"
#include "output/slices/samples.hpp"
#include "trace/matching/traffic.hpp"

namespace hpctrace::output::exports {
namespace otf2 {
namespace {

class SliceRecords final : public SliceSink {
 public:
  SliceRecords(Archive& archive, Definitions& definitions, Teams& teams)
      : archive_(archive), definitions_(definitions), teams_(teams) {}

  void enter(const Event& event) override {
    const ThreadId thread{event.rank, event.thread};
    Location& location = archive_.location(thread);
    Visit visit{.region = definitions_.region(event), .team = {}};
    if (Teams::is_member_slice(*event.type)) {
      teams_.enter(event);
      visit.team = definitions_.team(teams_.team_of(event));
      location.write(OTF2_EvtWriter_ThreadTeamBegin, event.time, *visit.team);
    }
    location.write(OTF2_EvtWriter_Enter, event.time, visit.region);
    if (const auto region = event.get_if<omp::parallel_enter>())
      location.write(OTF2_EvtWriter_ThreadFork, event.time, OTF2_PARADIGM_OPENMP, region->requested_threads);
    if (const auto league = event.get_if<omp::teams_enter>())
      location.write(OTF2_EvtWriter_ThreadFork, event.time, OTF2_PARADIGM_OPENMP, league->requested_teams);
    visits_[thread].push_back(visit);
  }

  void leave(const SliceEnd& end) override {
    Location& location = archive_.location(end.thread);
    const Visit visit = visits_[end.thread].back();
    visits_[end.thread].pop_back();
    if (end.entered->is(omp::parallel_enter, omp::teams_enter))
      location.write(OTF2_EvtWriter_ThreadJoin, end.time, OTF2_PARADIGM_OPENMP);
    location.write(OTF2_EvtWriter_Leave, end.time, visit.region);
    if (visit.team) location.write(OTF2_EvtWriter_ThreadTeamEnd, end.time, *visit.team);
    teams_.leave(end);
  }

  void instant(const Event& event) override {
    Location& location = archive_.location({event.rank, event.thread});
    each_counter(event, [&](std::string_view name, double number) {
      const OTF2_Type value_type = OTF2_TYPE_DOUBLE;
      const OTF2_MetricValue value{.floating_point = number};
      location.write(OTF2_EvtWriter_Metric, event.time, definitions_.counter(name), std::uint8_t{1}, &value_type,
                     &value);
    });
    if (event.is(sampling::sample) && event.path != trace::no_path) {
      definitions_.count_sample(event.as<sampling::sample>().cpu_time);
      // It is not known how much of the stack stayed as it was, so all of it counts as new.
      const auto [context, depth] = definitions_.calling_context(event.path);
      location.write(OTF2_EvtWriter_CallingContextSample, event.time, context, depth + 1, Definitions::sampling_timer);
    }
    if (const auto name = event.get_if<user::thread_name>())
      definitions_.set_thread_name({event.rank, event.thread}, name->text);
    if (const auto start = event.get_if<core::process_start>()) definitions_.set_host(event.rank, start->host);
    // The first thread speaks for its process.
    if (event.is(core::thread_stop) && event.thread != 0 && visits_[{event.rank, event.thread}].empty())
      archive_.retire({event.rank, event.thread});
    if (event.is(core::recording_paused))
      location.write(OTF2_EvtWriter_MeasurementOnOff, event.time, OTF2_MEASUREMENT_OFF);
    if (event.is(core::recording_resumed))
      location.write(OTF2_EvtWriter_MeasurementOnOff, event.time, OTF2_MEASUREMENT_ON);
  }

 private:
  struct Visit {
    OTF2_RegionRef region;
    std::optional<OTF2_CommRef> team;
  };

  Archive& archive_;
  Definitions& definitions_;
  Teams& teams_;
  trace::ByThread<std::vector<Visit>> visits_;
};

// The first reading: what must be known before the events that reveal it.
void survey(const Request& request, Teams& teams, LooseEnds& loose) {
  trace::Traffic traffic({&loose});
  const bool can_have_loose_ends = request.selection.from > Time{};
  const auto trace = request.open();  // It owns the types of the slices that are open at the end.
  const trace::Integrity integrity =
      read_cut(*trace, request.selection, teams, can_have_loose_ends ? &traffic : nullptr);
  traffic.finish(integrity);
  teams.rewind();
}

trace::Integrity write_otf2(const Request& request) {
  Teams teams;
  LooseEnds loose(request.selection.from);
  survey(request, teams, loose);

  const auto trace = request.open();
  Archive archive(request.output);
  Definitions definitions(trace->catalog());
  MpiRecords messages(archive, definitions, loose, request.selection);
  trace::Traffic traffic({&messages});
  SliceRecords slices(archive, definitions, teams);
  trace::Integrity integrity = read_cut(*trace, request.selection, slices, &traffic);

  definitions.write(archive, teams, integrity, request.selection.from);
  std::string description;
  for (const std::string& line : caveats(request.selection, integrity)) description += line + "\n";
  archive.close(description);
  return integrity;
}

}  // namespace
}  // namespace otf2

Format otf2_format() {
  return {.name = "otf2",
          .reader = "an OTF2 viewer",
          .opened_file = std::string(otf2::archive_name) + ".otf2",
          .write = otf2::write_otf2};
}

}  // namespace hpctrace::output::exports
