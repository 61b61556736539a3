// Sharing the work, and jobs of many ranks. The values are from the text at the top of made_up_job.cpp.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Together, "random_traffic");

std::string launch(const std::string& mpi, int processes) {
  return without_leak_check((programs_folder() / mpi / "mpiexec").string() + " -n " + std::to_string(processes) + " ");
}

// With the labels of sites but not their numbers, which follow from the order in which they were met.
std::string events_in(const Sandbox& sandbox, const std::string& trace) {
  return sandbox
      .must("babeltrace2 " + trace + "/ctf | sed -E 's/container = [0-9]+|packet_checksum = [^,]+//g' | sort | cksum")
      .out;
}

TEST_P(Together, ProcessesReportWhatOneDoes) {
  const Job job("random_traffic", {.ranks = 4, .mpi = GetParam(), .arguments = "5"});
  for (const std::string options : {"--json", "--all", "--json --profile", "--json --ranks 1,2 --from 1ms"}) {
    const std::string command = "hpctrace report trace " + options;
    const Result shared = job.must(launch(GetParam(), 3) + command);
    EXPECT_EQ(shared.out, job.must(command).out) << options;
    EXPECT_THAT(shared.err, Not(HasSubstr("hpctrace")));
  }
}

TEST_P(Together, ProcessesFinishWhatOneDoes) {
  const Job job("random_traffic", {.ranks = 4, .mpi = GetParam(), .options = "--keep-raw", .arguments = "6"});
  job.must("mkdir again && cp -r trace/raw again && rm again/raw/keep");
  const Result result = job.must(launch(GetParam(), 3) + "hpctrace finish again");
  EXPECT_THAT(result.err, AllOf(HasSubstr("4 ranks"), HasSubstr("It is whole.")));
  EXPECT_EQ(result.err.find("It is whole."), result.err.rfind("It is whole."));
  EXPECT_EQ(job.must("ls -A again").out, "ctf\nhpctrace.xml\n");
  EXPECT_EQ(events_in(job, "again"), events_in(job, "trace"));
}

TEST_P(Together, AnErrorIsToldOnceAndEndsAll) {
  const Sandbox sandbox;
  for (const std::string command : {"report", "finish"}) {
    const Result result = sandbox.run(launch(GetParam(), 2) + "hpctrace " + command + " nowhere");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("nowhere is not a trace"));
    EXPECT_EQ(result.err.find("is not a trace"), result.err.rfind("is not a trace"));
  }
}

TEST(Scale, AFailureOnAnotherProcessIsToldByTheFirst) {
  const Sandbox sandbox;
  sandbox.must("$PLAIN/made_up_job trace 2 1 20000");
  const Result result =
      sandbox.run(launch("mpich", 1) + "hpctrace finish trace : -n 1 prlimit --fsize=9000000 hpctrace finish trace");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("rank_1: File too large"), HasSubstr("The raw data is kept")));
  EXPECT_EQ(sandbox.must("ls -A trace").out, "raw\n");
}

TEST(Scale, ARanksScriptAndAloneWaitForNobody) {
  const Sandbox sandbox;
  sandbox.must("$PLAIN/made_up_job trace 3 1 2 && hpctrace finish trace");
  const std::string expected = sandbox.must("hpctrace report trace").out;
  EXPECT_EQ(sandbox.must("$MPICH/mpiexec -n 2 sh -c '[ $PMI_RANK = 0 ] || hpctrace report trace; true'").out, expected);
  EXPECT_EQ(sandbox.must("$MPICH/mpiexec -n 1 hpctrace report --alone trace : -n 1 true").out, expected);
}

TEST(Scale, ThePlainCommandNeedsNoMpi) {
  EXPECT_THAT(Sandbox().must("ldd $PREFIX/bin/hpctrace").out, AllOf(HasSubstr("libc.so"), Not(HasSubstr("libmpi"))));
}

TEST(Scale, ThousandsOfRanksNeedFewOpenFilesAndStayReadable) {
  constexpr int ranks = 2048;
  constexpr int steps = 3;
  const Sandbox sandbox;
  const auto limited = [&](const std::string& command) { return sandbox.must("ulimit -n 1024; " + command).out; };
  sandbox.must("$PLAIN/made_up_job trace 2048 2 3");
  limited(launch("mpich", 2) + "hpctrace finish trace");
  EXPECT_EQ(sandbox.must("ls trace/ctf | wc -l").out, std::to_string(ranks + 1) + "\n");

  const std::string text = limited("hpctrace report trace");
  EXPECT_LT(std::ranges::count(text, '\n'), 70);
  EXPECT_THAT(text, HasSubstr("takes longer on thread 1 of rank 682"));
  const std::string all = limited(launch("mpich", 2) + "hpctrace report --json trace");
  EXPECT_TRUE(all == limited("hpctrace report --json trace"));
  const json report = json::parse(all);
  EXPECT_EQ(report["events"], ranks * (7 + steps * (18 + 6 * 2)));
  EXPECT_EQ(report["clock_violations"], 0);
  ASSERT_THAT(report["nodes"], SizeIs(ranks / 32));
  for (int index = 0; const json& node : report["nodes"])
    EXPECT_NEAR(node["offset"], -1e-3 * index++, node["uncertainty"]) << node["host"];
  EXPECT_EQ(report["unmatched_messages"], 0);
  EXPECT_THAT(messages_in(report), AllOf(SizeIs(2 * ranks), Each(testing::Field(&Traffic::bytes, steps * 4096))));
  EXPECT_EQ(report["collectives"][0]["matched"], steps);

  limited("hpctrace where trace && hpctrace report trace --html page.html");
  EXPECT_LT(fs::file_size(sandbox.path() / "page.html"), 10 << 20);
  for (const std::string format : {"json", "ctf", "otf2"})
    limited("hpctrace export trace --to 1.5ms --format " + format + " -o " + format);
}

}  // namespace
}  // namespace hpctrace::test
