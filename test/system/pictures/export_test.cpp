// The JSON and CTF exports, and the command itself. Every value here is from the comments in the programs.
#include "test/system/pictures/showcase.hpp"
#include "test/system/pictures/trace_events.hpp"

namespace hpctrace::test {
namespace {

// Rank 0 kills itself while rank 1 is in its 101st receive.
const JobOptions killed{.arguments = "killed", .status = 9};

TEST(JsonExport, HasSlicesWithTheirLinesAndArrowsBetweenTheCalls) {
  const Job job("showcase", {.arguments = "late_sender"});
  const TraceEvents shown(job);
  const ShownSlice receive = shown.slices(1, "MPI_Recv").at(0);
  EXPECT_THAT(receive.args["site"], EndsWith(line_with(showcase, "/* waits */")));
  EXPECT_EQ(receive.args["tag"], 7);
  EXPECT_EQ(receive.args["received_bytes"], 100);
  EXPECT_GE(shown.slices(0, "MPI_Send").at(0).begin - shown.slices(0, "MPI_Barrier").at(0).end, 499'000);
  const std::string answer = "1 MPI_Isend -> 0 MPI_Waitall";
  EXPECT_THAT(shown.arrows("message"), UnorderedElementsAre("0 MPI_Send -> 1 MPI_Recv", answer, answer, answer));
  EXPECT_THAT(rows(shown.records(), {{"name", "process_name"}, {"pid", 1}, {"args", {{"name", "rank 1"}}}}), SizeIs(1));
  EXPECT_EQ(shown.missing(), "");

  const TraceEvents one_rank(job, "--ranks 1");
  EXPECT_THAT(one_rank.slices(), AllOf(Not(IsEmpty()), Each(testing::Field(&ShownSlice::rank, 1))));
  EXPECT_THAT(one_rank.arrows("message"), IsEmpty());
  EXPECT_THAT(one_rank.missing(), HasSubstr("a part of a trace: rank 1,"));

  // No event of rank 1 lies in this window.
  const TraceEvents inside(job, fmt::format("--from {:.0f}us --to {:.0f}us", receive.begin + 10, receive.begin + 30));
  const ShownSlice part = inside.slices(1, "MPI_Recv").at(0);
  EXPECT_DOUBLE_EQ(part.end - part.begin, 20);
  EXPECT_EQ(part.args["tag"], 7);
  EXPECT_EQ(part.args["end"], "cut");
  EXPECT_NEAR(part.args["true_duration_ns"], 1000 * (receive.end - receive.begin), 1);
  EXPECT_FALSE(receive.args.contains("true_duration_ns"));
}

TEST(JsonExport, HasArrowsToEachTask) {
  const TraceEvents shown(Job("showcase", {.arguments = "tasks"}));
  const std::string first = line_with(showcase, "/* first */");
  const std::string second = line_with(showcase, "/* second */");
  EXPECT_THAT(shown.arrows("task"), ElementsAre(AllOf(StartsWith("0 single"), EndsWith(first)),
                                                AllOf(StartsWith("0 single"), EndsWith(second))));
  EXPECT_THAT(shown.arrows("dependence"), ElementsAre(AllOf(HasSubstr(first + " -> 0 task"), EndsWith(second))));
}

TEST(Export, KeepsWhatAKilledJobWasDoing) {
  const Job job("endings", killed);
  const TraceEvents shown(job);
  EXPECT_THAT(shown.missing(), HasSubstr("did not end normally"));
  EXPECT_THAT(shown.arrows("message"), SizeIs(100));
  EXPECT_EQ(shown.slices(1, "MPI_Recv").at(100).args["end"], "still open");

  EXPECT_THAT(job.must("hpctrace export trace --format ctf -o copy").err, HasSubstr("did not end normally"));
  EXPECT_EQ(job.report("copy"), job.report());
  const double last_receive = shown.slices(1, "MPI_Recv").at(100).begin;
  job.must(fmt::format("hpctrace export trace --format ctf -o part --to {:.0f}us", last_receive + 10));
  Events::read(job, "part/ctf").expect_proper_nesting();
}

TEST(Export, StaysValidAcrossDamage) {
  const Job job("crowded", {.ranks = 0});
  damage_rank_0(job);
  const TraceEvents shown(job);
  EXPECT_THAT(shown.missing(), HasSubstr("is cut short or broken"));
  EXPECT_THAT(shown.slices(0, "lost"), SizeIs(1));
  job.must("hpctrace export trace --format ctf -o copy");
  EXPECT_EQ(Events::read(job, "copy/ctf").named("lost_enter").size(), 1);
  EXPECT_EQ(job.report("copy")["lost_events"], job.report()["lost_events"]);
}

TEST(CtfExport, OfEverythingIsTheSameTrace) {
  const Job job("showcase", {.arguments = "tasks"});
  job.must("hpctrace export trace --format ctf -o copy/ && cmp copy/hpctrace.xml $SOURCE/share/hpctrace.xml");
  job.must("for t in copy trace; do babeltrace2 $t/ctf | sed 's/{ packet_checksum[^}]*}//' > $t.txt; done");
  job.must("grep -q task_enter copy.txt && diff copy.txt trace.txt");
}

TEST(CtfExport, OfAWindowBeginsWithWhatWasOpenAndPairsNoWrongMessages) {
  const Job job("showcase", {.arguments = "in_flight"});
  job.must("hpctrace export trace --format ctf -o part " + from_between_barriers(job));
  const Events events = Events::read(job, "part/ctf");
  events.expect_proper_nesting();
  EXPECT_EQ(events.mpi_calls(1), (Counts{{"Barrier", 1}, {"Recv", 2}, {"Finalize", 1}}));
  EXPECT_THAT(events.named("MPI_Send_enter").numbers("count"), ElementsAre(2));
  EXPECT_THAT(events.named("comm_defined").texts("key"), Contains("MPI_COMM_WORLD"));
  const json report = job.report("part");
  EXPECT_THAT(messages_in(report), IsEmpty());
  EXPECT_EQ(report["unmatched_messages"], 0);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("a part of a trace"));

  job.must("hpctrace export trace --format ctf -o one --ranks 1");
  EXPECT_THAT(Events::read(job, "one/ctf").numbers("rank"), AllOf(Not(IsEmpty()), Each(1)));
}

TEST(Export, KeepsTheProgramsNamesCountersAndLibraryCalls) {
  const NamedJob job;
  const TraceEvents shown(job);
  const ShownSlice region = shown.slices(1, odd_name).at(0);
  EXPECT_THAT(region.args["site"], EndsWith("\ufffd odd \"<b>\" */.c:2"));
  EXPECT_THAT(shown.slices(1, "getppid"), SizeIs(1));
  EXPECT_THAT(rows(shown.records(), {{"ph", "M"}, {"args", {{"name", "thread 0: " + odd_name}}}}), SizeIs(2));
  std::vector<double> values;
  for (const json& sample : rows(shown.records(), {{"ph", "C"}, {"pid", 1}, {"name", "residual"}}))
    values.push_back(sample["args"]["value"]);
  EXPECT_THAT(values, ElementsAre(0.5, 0.25));
  EXPECT_EQ(rows(shown.records(), {{"ph", "i"}, {"name", "counter"}}).at(0)["args"]["value"], "inf");
  EXPECT_THAT(rows(shown.records(), {{"ph", "C"}, {"name", odd_name}}), SizeIs(2));

  job.must(fmt::format("hpctrace export trace --format ctf -o part --ranks 1 --from {:.0f}us", region.begin + 10));
  const Events events = Events::read(job, "part/ctf");
  EXPECT_THAT(events.named("region_enter").texts("name"), ElementsAre(StartsWith("</script><img src=x> \"a\" \\ */")));
  EXPECT_THAT(events.named("counter").with("counter", "residual").texts("value"), ElementsAre("0.5", "0.25", "inf"));
  EXPECT_THAT(events.named("getppid_enter"), SizeIs(1));
  EXPECT_THAT(job.must("hpctrace report part --all").out, AllOf(HasSubstr("<img src=x>"), Not(HasSubstr("\x1b"))));
}

// Trace Compass is not among Debian's packages, so a script follows the analysis's rules in its place.
json replay_analysis(const Sandbox& job) {
  return json::parse(
      job.must("babeltrace2 trace/ctf | python3 $SOURCE/test/system/pictures/replay_analysis.py trace/hpctrace.xml")
          .out);
}

TEST(TraceCompassAnalysis, ColoursEachThreadByItsInnermostSlice) {
  json states = replay_analysis(Job("showcase", {.arguments = "nested_teams"}));
  EXPECT_EQ(states["Ranks/1/0/Activity"], json({"Work", "MPI", "Work", "MPI", "Work", "MPI", "Work", nullptr}));
  // The first thread leads two teams, one inside the other.
  EXPECT_THAT(
      states["Ranks/0/0/Activity"].dump(),
      HasSubstr(R"("OpenMP","Work","OpenMP","Work","Waiting","Work","OpenMP","Work","Waiting","Work","OpenMP")"));
  // A worker is idle before and after its team.
  EXPECT_THAT(states["Ranks/0/5/Activity"].dump(),
              AllOf(HasSubstr(R"(null,"Work",)"), EndsWith(R"("Waiting","Work",null])")));
}

TEST(TraceCompassAnalysis, HasTheProgramsRegionsCountersAndLibraryCalls) {
  json states = replay_analysis(NamedJob());
  EXPECT_THAT(states["Ranks/1/0/CallStack/1"].dump(), HasSubstr("<img src=x>"));
  EXPECT_EQ(states["Ranks/1/0/CallStack/2"], json({"getppid", nullptr, "MPI_Barrier", nullptr}));
  EXPECT_THAT(states["Ranks/1/0/Activity"].dump(), HasSubstr(R"("Work","Waiting","Work")"));
  EXPECT_EQ(states["Counters/1/residual"], json({"0.5", "0.25", "inf"}));
}

TEST(Export, RefusesBadRequestsAndLosesNothing) {
  const Job job("showcase");
  job.must("echo mine > notes; ln -s trace link");
  const std::string list = "find . -type f -exec md5sum {} + -o -print | sort";
  const std::string before = job.must(list).out;
  const std::map<std::string, std::string> refusals{
      {"export trace -o out", "--format json, otf2, ctf, folded, csv or columns"},
      {"export trace --format csv --table slice -o out", "Choose one of slices, messages"},
      {"export trace --format json --table slices -o out", "json has no tables"},
      {"export trace --format svg -o out", "'svg' is not a format"},
      {"export trace --format json", "-o PATH"},
      {"export trace --format ctf -o trace", "already exists"},
      {"export trace --format ctf -o link/", "already exists"},
      {"export trace --format ctf -o notes", "already exists"},
      {"export trace --format ctf -o -", "is a folder"},
      {"export trace --format json -o notes", "already exists"},
      {"export trace --format json -o trace/ctf/rank_0", "already exists"},
      {"export trace --format json -o trace/ctf/new", "holds a trace's events"},
      {"export trace --format json -o nowhere/out", "cannot create nowhere/out"},
      {"export trace --format json -o /dev/full", "No space left"},
      {"export trace --format json -o out --from 1000", "after the trace's end"},
      {"export trace --format ctf -o out --ranks 5", "Choose from ranks 0-1"},
      {"export notes --format ctf -o out", "is not a trace"},
      {"report trace --html notes", "already exists"},
      {"report trace --html trace/ctf/metadata", "already exists"},
#ifdef WITHOUT_OTF2
      {"export trace --format otf2 -o out", "built without OTF2"},
#endif
  };
  for (const auto& [arguments, reason] : refusals) {
    const Result result = job.run("hpctrace " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
  EXPECT_EQ(job.must(list).out, before);
}

}  // namespace
}  // namespace hpctrace::test
