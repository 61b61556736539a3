// A made-up job whose devices report late, backwards, and on a clock that runs twice as fast. Times are milliseconds.
//
//   rank 0  host    launch 10-11                  sync 11-33   barrier 33-74   blocking copy 79-90    ends at 100
//           device  even 12-32                                                 copy 80-90, on another stream
//   rank 1  host    launch 10-11, launch 11-12    sync 12-73   barrier 73-74
//           device  even 12-32, planted 32-72
#include "core/format/schema.hpp"
#include "test/support/job.hpp"
#include "test/system/scale/made_up_stream.hpp"

namespace hpctrace::test {
namespace {

constexpr U64 ms = 1'000'000;
constexpr Hex64 world{0x4400'0000};
constexpr Event<Hex64, Site> barrier_enter{pmpi::first_call_event, "MPI_Barrier_enter", "collectives", "comm site"};
constexpr Event<I32> barrier_exit{pmpi::first_call_event + 1, "MPI_Barrier_exit", "collectives", "return_value"};
constexpr auto names = std::to_array<std::string_view>({"launch", "sync", "memcpy", "even", "planted", "copy"});

U32 number_of(std::string_view name) { return static_cast<U32>(std::ranges::find(names, name) - names.begin()) + 1; }
U64 on_device(U64 time) { return 5'000'000'000 + 2 * time * ms; }

struct MadeUpRank {
  MadeUpRank(MadeUpFile& file, int rank)
      : definitions(file, {bits_of(rank) + 1, rank, definitions_thread}),
        host(file, {bits_of(rank) + 1, rank, 0}),
        log(file, {bits_of(rank) + 1, rank, device_log}) {
    const std::string schema = schema_text(pmpi::provider, pmpi::events) + schema_text(user::provider, user::events) +
                               schema_text(gpu::provider, gpu::events) +
                               schema_text(pmpi::provider, std::to_array<Declaration>({barrier_enter, barrier_exit}));
    for (std::size_t at = 0; at < schema.size(); at += max_variable_bytes)
      definitions.add(0, core::schema, Text(schema).substr(at));
    definitions.add(0, core::process_start, 1000 + rank, 2, 0, 0, 1'700'000'000'000'000'000, "node", "made_up");
    definitions.add(0, core::world, rank, 2);
    definitions.add(0, pmpi::constants, -2, -1, -1, -3);
    definitions.add(0, pmpi::comm_members, 0, 0, 1, 2);
    definitions.add(0, pmpi::comm_defined, world, Hex64{}, "MPI_COMM_WORLD");
    for (const std::string_view name : names) definitions.add(0, user::region_name, number_of(name), name);
    definitions.add(100 * ms, core::process_end);
    log.add(0, gpu::clock, on_device(0));
    log.add(99 * ms, gpu::clock, on_device(99));
  }

  void call(std::string_view name, U32 correlation, U64 from, U64 to) {
    host.add(from * ms, name == "launch" ? gpu::launch_enter : gpu::sync_enter, number_of(name), correlation, Site{});
    host.add(to * ms, name == "launch" ? gpu::launch_exit : gpu::sync_exit, number_of(name));
  }
  void barrier(U64 from, U64 to) {
    host.add(from * ms, barrier_enter, world, Site{});
    host.add(to * ms, barrier_exit, 0);
  }
  void work(std::string_view name, U32 correlation, U32 stream, U64 launched, U64 from, U64 to) {
    log.add(99 * ms, gpu::activity, number_of(name), name == "copy" ? gpu::Operation::copy : gpu::Operation::kernel,
            correlation, 3, stream, 0, Site{}, on_device(launched), on_device(from), on_device(to));
  }
  void end() {
    definitions.end(1);
    host.end(0);
    log.end(0);
  }

  MadeUpStream definitions;
  MadeUpStream host;
  MadeUpStream log;
};

class MadeUpDevices : public testing::Test {
 protected:
  void write(const std::function<void(MadeUpRank&, MadeUpRank&)>& fill) {
    const TraceFolder folder(sandbox.path() / "trace");
    ASSERT_TRUE(folder.claim_node("made up", "made up", "node"));
    MadeUpFile file(folder.node("node"), false);
    MadeUpRank first(file, 0);
    MadeUpRank second(file, 1);
    fill(first, second);
    first.end();
    second.end();
  }
  void write_job() {
    write([](MadeUpRank& first, MadeUpRank& second) {
      first.call("launch", 1, 10, 11);
      first.call("sync", 2, 11, 33);
      first.barrier(33, 74);
      first.call("memcpy", 3, 79, 90);
      first.work("copy", 3, 8, 79, 80, 90);
      first.work("even", 1, 7, 10, 12, 32);
      second.call("launch", 1, 10, 11);
      second.call("launch", 2, 11, 12);
      second.call("sync", 3, 12, 73);
      second.barrier(73, 74);
      second.work("planted", 2, 7, 11, 32, 72);
      second.work("even", 1, 7, 10, 12, 32);
    });
  }

  Sandbox sandbox;
};

double in_ms(const json& table, const json& values, const char* key = "seconds") {
  const json found = rows(table, values);
  EXPECT_THAT(found, SizeIs(1)) << values;
  return std::round(1e6 * found.at(0)[key].get<double>()) / 1e3;
}

TEST_F(MadeUpDevices, WaitsCausesAndBusySharesAreExact) {
  write_job();
  for (const std::string step : {"true", "hpctrace finish trace", "hpctrace pack trace"}) {
    SCOPED_TRACE(step);
    sandbox.must(step);
    const json report = sandbox.report();
    EXPECT_EQ(report["complete"], true);
    EXPECT_EQ(in_ms(report["waits"], {{"rank", 0}, {"kind", "device"}, {"name", "sync"}, {"count", 1}}), 22);
    EXPECT_EQ(in_ms(report["waits"], {{"rank", 0}, {"kind", "device"}, {"name", "memcpy"}, {"count", 1}}), 11);
    EXPECT_EQ(in_ms(report["waits"], {{"rank", 1}, {"kind", "device"}}), 61);
    EXPECT_EQ(in_ms(report["waits"], {{"rank", 0}, {"kind", "collective"}}), 40);
    // Rank 1 waits 60 for its device, and 39 longer than rank 0, which then waits for that. The device took 2 + 20
    // + 40.
    EXPECT_EQ(report["causes"][0]["name"], "planted");
    EXPECT_NEAR(in_ms(report["causes"], {{"activity", "device kernel 'planted'"}, {"rank", 1}}), (60.0 + 39) * 40 / 62,
                0.002);
    EXPECT_EQ(in_ms(report["critical_path"], {{"activity", "device kernel 'planted'"}}), 40);
    EXPECT_EQ(in_ms(report["devices"], {{"rank", 0}, {"device", 3}}, "busy_seconds"), 30);
    EXPECT_EQ(in_ms(report["devices"], {{"rank", 1}, {"device", 3}}, "busy_share"), 600);
    EXPECT_EQ(in_ms(report["devices"][0]["while_idle"], {{"activity", "inside MPI_Barrier"}}), 41);
    // Rank 0 works for 26, and rank 1 for 38.
    EXPECT_NEAR(report["efficiency"]["parallel"].get<double>(), 0.32, 1e-6);
  }
}

TEST_F(MadeUpDevices, StreamsAreInEveryExport) {
  write_job();
  sandbox.must("hpctrace finish trace && hpctrace report trace --html page.html");
  EXPECT_THAT(Events::read(sandbox).with("rank", 1).named("operation_enter").texts("name"),
              ElementsAre("even", "planted"));
  EXPECT_THAT(sandbox.must("hpctrace export trace --format json -o trace.json && cat trace.json").out,
              AllOf(HasSubstr("\"device 3 stream 8\""), HasSubstr("\"planted\"")));
  EXPECT_THAT(sandbox.must("hpctrace export trace --format otf2 -o otf2 && otf2-print -A otf2/traces.otf2").out,
              AllOf(HasSubstr("ACCELERATOR_STREAM"), HasSubstr("\"planted\"")));
  EXPECT_THAT(sandbox.must("hpctrace export trace --format csv --table slices -o slices.csv && cat slices.csv").out,
              HasSubstr("planted"));
}

TEST_F(MadeUpDevices, OverlapsAndEarlyClocksKeepEveryLength) {
  write([](MadeUpRank& first, MadeUpRank& second) {
    first.call("launch", 1, 10, 11);
    first.call("sync", 2, 11, 50);
    first.work("planted", 1, 7, 10, 20, 50);
    first.work("even", 1, 7, 10, 12, 32);
    second.call("launch", 1, 10, 11);
    second.call("sync", 2, 11, 28);
    second.work("even", 1, 7, 10, 8, 28);
  });
  sandbox.must("hpctrace finish trace");
  const Events events = Events::read(sandbox);
  events.expect_proper_nesting();
  EXPECT_THAT(events.with("rank", 0).named("thread_name").texts("text"),
              ElementsAre("device 3 stream 7", "device 3 stream 7 (2)"));
  EXPECT_GT(events.with("rank", 1).named("operation_enter").at(0).time,
            events.with("rank", 1).named("launch_enter").at(0).time);
  const json report = sandbox.report();
  EXPECT_EQ(in_ms(report["devices"], {{"rank", 0}}, "busy_seconds"), 38);
  EXPECT_EQ(in_ms(report["devices"], {{"rank", 1}}, "busy_seconds"), 20);
  EXPECT_GT(in_ms(report["causes"], {{"rank", 1}, {"activity", "device kernel 'even'"}}), 16.9);
}

}  // namespace
}  // namespace hpctrace::test
