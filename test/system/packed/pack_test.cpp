// `hpctrace pack`, and what a packed trace gives.
#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

const std::string packed_files = "packed\npacked/events_0\npacked/metadata\n";

std::string files_in(const Sandbox& sandbox, const std::string& trace) {
  return sandbox.must("cd " + trace + " && find . -mindepth 1 | cut -c3- | sort").out;
}

// As babeltrace2 reads them from an export.
std::string unpacked(const Sandbox& sandbox, const std::string& trace) {
  return sandbox
      .must("rm -rf copy; hpctrace export " + trace + " --format ctf -o copy && babeltrace2 copy/ctf | " +
            "sed -E 's/packet_checksum = [^,]+//' | cksum")
      .out;
}

TEST(Pack, KeepsEveryEventAndTheReportWithoutTheBinaries) {
  const Sandbox sandbox;
  sandbox.must("cp $MPICH/habits . && hpctrace run -o trace -- $MPICH/mpiexec -n 2 ./habits steps && rm habits");
  const json report = sandbox.report();
  const std::string events = unpacked(sandbox, "trace");
  const std::string where = sandbox.must("hpctrace where trace").out;

  EXPECT_THAT(sandbox.must("hpctrace pack trace").err, HasSubstr("All were checked."));
  EXPECT_EQ(files_in(sandbox, "trace"), packed_files);
  EXPECT_EQ(sandbox.report(), report);
  EXPECT_THAT(report.dump(), HasSubstr(line_with("packed/programs/habits.c", "MPI_Allreduce")));
  EXPECT_EQ(unpacked(sandbox, "trace"), events);
  EXPECT_EQ(sandbox.must("hpctrace where trace").out, where);
  const Result together = sandbox.must(without_leak_check("$MPICH/mpiexec -n 2 hpctrace report --json trace/packed"));
  EXPECT_EQ(json::parse(together.out), report);
  EXPECT_THAT(sandbox.must("rm -r copy; hpctrace report").err, HasSubstr("this is trace"));
  EXPECT_THAT(sandbox.must("hpctrace pack trace").err, HasSubstr("is packed already"));
  EXPECT_EQ(sandbox.run("hpctrace run -o trace -- true").status, 2);
  EXPECT_EQ(files_in(sandbox, "trace"), packed_files);
}

TEST(Pack, TakesEveryEarlierFormatFinishedOrRaw) {
  const Sandbox sandbox;
  for (const std::string format : {"1", "2", "3"}) {
    SCOPED_TRACE(format);
    sandbox.must("rm -rf trace raw; tar -xf $SOURCE/test/formats/" + format +
                 ".tar.gz; mkdir raw; mv trace/raw raw; rm raw/raw/keep");
    for (const std::string trace : {"trace", "raw"}) {
      const json report = sandbox.report(trace);
      sandbox.must("hpctrace pack " + trace);
      EXPECT_EQ(files_in(sandbox, trace), packed_files);
      const json after = sandbox.report(trace);
      for (const char* key : {"events", "calls", "messages", "waits"}) EXPECT_EQ(after[key], report[key]) << key;
    }
  }
}

TEST(Pack, LeavesTheFilesOfTheUsersOwnSession) {
  Sandbox sandbox;
  install_into(sandbox, "prefix");
  sandbox.must("cp $MPICH/random_traffic .");
  run_with_lttng_daemon(sandbox,
                        "lttng create -o direct; lttng enable-event -u 'hpctrace_*'; lttng start; "
                        "LD_PRELOAD=$PWD/prefix/lib/libhpctrace.so ./random_traffic 1; lttng destroy");
  const json report = sandbox.report("direct");
  EXPECT_THAT(sandbox.must("hpctrace pack direct").err, HasSubstr("own files stay"));
  sandbox.must("rm -r direct/ust");
  for (const char* key : {"events", "calls", "messages"}) EXPECT_EQ(sandbox.report("direct")[key], report[key]) << key;
}

class MadeUp : public testing::Test {
 protected:
  MadeUp() {
    sandbox.must("$PLAIN/made_up_job trace 40 2 20 && hpctrace finish trace");
    files = files_in(sandbox, "trace");
    report = sandbox.report();
  }

  Sandbox sandbox;
  std::string files;
  json report;
};

TEST_F(MadeUp, PackingThatFailsOrIsKilledLosesNothing) {
  const Result full = sandbox.run("prlimit --fsize=5000 hpctrace pack trace");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, AllOf(HasSubstr("File too large"), HasSubstr("The trace is as it was.")));
  EXPECT_EQ(files_in(sandbox, "trace"), files);

  // What a kill leaves after each step: half a copy, both stores, and the old one half removed.
  sandbox.must("cp -r trace whole && hpctrace pack whole");
  for (const std::string state : {"mkdir t/.hpctrace-scratch-$(hostname)-4194304", "cp -r whole/packed t",
                                  "cp -r whole/packed t; rm t/ctf/metadata t/ctf/rank_1*"}) {
    sandbox.must("rm -rf t; cp -r trace t; " + state);
    EXPECT_EQ(sandbox.report("t"), report) << state;
    sandbox.must("hpctrace pack t");
    EXPECT_EQ(files_in(sandbox, "t"), packed_files) << state;
  }
}

TEST_F(MadeUp, ADamagedTraceIsNotPacked) {
  sandbox.must("truncate -s 100 trace/ctf/rank_3");
  const Result result = sandbox.run("hpctrace pack trace");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("rank_3"), HasSubstr("Restore it")));
  EXPECT_EQ(files_in(sandbox, "trace"), files);
}

TEST_F(MadeUp, SeveralProcessesWriteAtMostAFileForEachNode) {
  const std::string launch = without_leak_check("$MPICH/mpiexec -n 3 ");
  sandbox.must("touch trace/ctf/notes; " + launch + "hpctrace pack trace/ctf");
  EXPECT_EQ(files_in(sandbox, "trace"), "ctf\nctf/notes\npacked\npacked/events_0\npacked/events_1\npacked/metadata\n");
  EXPECT_EQ(sandbox.report(), report);

  sandbox.must("$PLAIN/made_up_job again 40 2 20 packed && " + launch + "hpctrace finish again");
  EXPECT_EQ(files_in(sandbox, "again"), "packed\npacked/events_0\npacked/events_1\npacked/metadata\n");
  EXPECT_EQ(sandbox.report("again"), report);
}

TEST_F(MadeUp, AReportNamesTheDamageAndHasTheRest) {
  sandbox.must("hpctrace pack trace && printf damage | dd of=trace/packed/events_0 bs=1 seek=100 conv=notrunc");
  const json damaged = sandbox.report();
  EXPECT_EQ(damaged["lost_events"], report["events"].get<int>() / 40);
  EXPECT_EQ(damaged["events"], report["events"].get<int>() / 40 * 39);
  EXPECT_THAT(damaged["flaws"].dump(), HasSubstr("events_0 is broken at byte 0"));
}

TEST_F(MadeUp, ALargeTraceTellsOfPacking) {
  EXPECT_THAT(sandbox.must("hpctrace finish trace").err, Not(HasSubstr("pack")));
  EXPECT_THAT(sandbox.must("truncate -s 1000M trace/ctf/hole; hpctrace finish trace").err,
              AllOf(HasSubstr("'hpctrace pack trace'"), HasSubstr("--store packed")));
}

TEST(Pack, SaysWhatIsNoTrace) {
  const Sandbox sandbox;
  for (const std::string folder : {"nowhere", "."}) {
    const Result result = sandbox.run("hpctrace pack " + folder);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("is not a trace"));
  }
  EXPECT_EQ(files_in(sandbox, "."), "");
}

}  // namespace
}  // namespace hpctrace::test
