// A window of a packed trace against the same window of its CTF, which is read whole.
#include <fmt/format.h>

#include "test/support/job.hpp"
#include "trace/open/open_trace.hpp"
#include "trace/packed/write_packed.hpp"

namespace hpctrace::test {
namespace {

using trace::Time;

// In blocks so small that a short run has several levels of digests.
void pack_finely(const Sandbox& job) {
  const auto trace = open_trace(job.path() / "trace");
  packed::Original original = packed::Original::of(*trace);
  original.blocking = {200, true};
  trace::Alone alone;
  fs::create_directories(job.path() / "fine/packed");
  packed::write_packed(original, job.path() / "fine/packed", alone);
}

struct Counter final : trace::EventSink {
  void add(const trace::Event& event) override {
    ++events;
    if (event.rank == 0 && event.type->name == "MPI_Allreduce_exit") step_ends.push_back(event.time);
  }

  std::uint64_t events = 0;
  std::vector<Time> step_ends;
};

std::string window_of(Time from, Time to) {
  return fmt::format(" --from {:.9f} --to {:.9f}", trace::to_seconds(from), trace::to_seconds(to));
}

// Without what depends on the order in which rows were first met.
json sorted(json table) {
  std::sort(table.begin(), table.end());
  return table;
}

// Of two traces of `habits steps`. Returns the least share of its events that `indexed` gave for a window.
double expect_same_windows(const Sandbox& sandbox, const std::string& indexed, const std::string& plain) {
  const auto trace = open_trace(sandbox.path() / indexed);
  Counter whole;
  trace->read(whole);
  std::uint64_t fewest = whole.events;
  for (const auto& [first, last] : {std::pair(1, 3), {24, 26}, {57, 63}, {113, 119}}) {
    const auto middle_of = [&](int step) { return (whole.step_ends.at(step - 1) + whole.step_ends.at(step)) / 2; };
    const std::string window = window_of(middle_of(first), middle_of(last));
    SCOPED_TRACE(window);
    const json expected = json::parse(sandbox.must("hpctrace report --json " + plain + window).out);
    const json found = json::parse(sandbox.must("hpctrace report --json " + indexed + window).out);
    for (const char* key : {"calls", "constructs", "messages", "collectives", "waits", "communicators"})
      EXPECT_EQ(sorted(found.at(key)), sorted(expected.at(key))) << key;
    for (const char* key : {"events", "efficiency", "unknown_messages", "flaws"})
      EXPECT_EQ(found.at(key), expected.at(key)) << key;
    EXPECT_EQ(found["unmatched_messages"], 3);

    const auto exported = [&](const std::string& name) {
      const std::string without_ids = R"( | sed -E 's/"id": ?[0-9]+//; s/,$//' | sort)";
      return sandbox.must("hpctrace export --format json -o - " + name + window + without_ids).out;
    };
    EXPECT_TRUE(exported(indexed) == exported(plain));

    Counter part;
    trace->narrow(middle_of(first), middle_of(last));
    trace->read(part);
    fewest = std::min(fewest, part.events);
  }
  return static_cast<double>(fewest) / static_cast<double>(whole.events);
}

TEST(Window, OfAPackedTraceHasWhatThatOfItsCtfHas) {
  const Job job("habits", {.ranks = 3, .arguments = "steps"});
  pack_finely(job);
  expect_same_windows(job, "fine", "trace");
}

TEST(Window, DoesNotPassItsOwnStepsOffAsTheRuns) {
  const Sandbox sandbox;
  sandbox.must("$PLAIN/made_up_job trace 2 2 1000 && hpctrace finish trace");
  pack_finely(sandbox);
  const auto steps_in = [&](const std::string& arguments) {
    return json::parse(sandbox.must("hpctrace report --json " + arguments).out).at("steps");
  };
  EXPECT_EQ(steps_in("fine")["count"], 1000);
  EXPECT_EQ(steps_in("trace --from 300ms --to 600ms")["count"], 1000);
  EXPECT_EQ(steps_in("fine --from 300ms --to 600ms"), nullptr);
  EXPECT_THAT(sandbox.must("hpctrace report fine --from 500ms --to 510ms").out, Not(HasSubstr("main loop")));
}

TEST(Window, HasTheRunsStepsIfTheirRegionIsNamed) {
  const Job job("habits", {.ranks = 1, .arguments = "cycles"});
  pack_finely(job);
  const json report = json::parse(job.must("hpctrace report --json fine --to 50ms --step cycle").out);
  EXPECT_EQ(report["steps"]["count"], 100);
}

TEST(Window, HasItsPartOfASleepThatEndsLongAfterIt) {
  const Job job("habits", {.ranks = 1, .arguments = "asleep"});
  pack_finely(job);
  struct Waking final : trace::EventSink {
    void add(const trace::Event& event) override {
      const auto blocked = event.get_if<sampling::blocked>();
      if (blocked && event.thread == 1 && blocked->duration > 300ms) time = event.time;
    }
    Time time{};
  } waking;
  open_trace(job.path() / "trace")->read(waking);
  for (const std::string trace : {"trace", "fine"}) {
    const std::string window = window_of(waking.time - 300ms, waking.time - 250ms);
    const json report = json::parse(job.must(fmt::format("hpctrace report --json {}{}", trace, window)).out);
    EXPECT_NEAR(rows(report["functions"], {{"function", "nap"}}).at(0)["blocked_seconds"], 0.05, 1e-6) << trace;
  }
}

// A trace of `habits steps` on two ranks: packed in small blocks, and raw.
TEST(Format5, TheStoredTraceOpensWholeAndInWindows) {
  const Sandbox sandbox;
  sandbox.must("tar -xf $SOURCE/test/formats/5.tar.gz && hpctrace export trace --format ctf -o plain");
  EXPECT_THAT(sandbox.report()["call_paths"].dump(), HasSubstr("exchange"));
  EXPECT_LT(expect_same_windows(sandbox, "trace", "plain"), 0.25);
  for (const char* step : {"true", "rm -r trace/packed && hpctrace finish trace && test -d trace/packed"}) {
    sandbox.must(step);
    const json report = sandbox.report();
    EXPECT_THAT(report["flaws"], IsEmpty());
    EXPECT_THAT(messages_in(report), AllOf(SizeIs(2), Each(testing::Field(&Traffic::count, 4 * 120 + 110 + 1))));
    EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Allreduce"}, {"count", 120}}), SizeIs(2));
    EXPECT_EQ(report["unmatched_messages"], 3);
  }
}

TEST(Window, LeavesMostOfALongTraceUnread) {
  const Sandbox sandbox;
  sandbox.must("$PLAIN/made_up_job trace 2 2 1000 && hpctrace finish trace");
  pack_finely(sandbox);
  const auto trace = open_trace(sandbox.path() / "fine");
  trace->narrow(Time(500ms), Time(510ms));
  Counter read;
  const std::uint64_t events = trace->read(read).events;
  EXPECT_EQ(events, 2 * (7 + 1000 * (18 + 6 * 2)));
  EXPECT_LT(read.events, events / 20);

  sandbox.must("hpctrace export fine --from 500ms --to 510ms --ranks 1 --format ctf -o part");
  const Events part = Events::read(sandbox, "part/ctf");
  part.expect_proper_nesting();
  EXPECT_THAT(part.named("MPI_Allreduce_enter").numbers("rank"), AllOf(SizeIs(10), Each(1)));
}

}  // namespace
}  // namespace hpctrace::test
