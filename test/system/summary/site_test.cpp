// The module file with which a site keeps a summary of every job.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

const std::string load_module =
    "export HOME=$PWD; eval \"$(modulecmd bash load $PREFIX/share/modulefiles/hpctrace-summary)\"; export "
    "PBS_JOBID=17.head; ";

TEST(Site, EachJobGetsAFolderAndItsLogStaysItsOwn) {
  const Sandbox site;
  // A misspelt setting would be worth a warning.
  const Result job = site.must(
      load_module + "export HPCTRACE_VERBOS=1; for i in 1 2; do $MPICH/mpiexec -n 2 $MPICH/totals calls $i; done");
  EXPECT_EQ(job.out, "done\ndone\n");
  EXPECT_EQ(job.err, "");
  EXPECT_EQ(site.must("find hpctrace-summaries -type f | sort").out,
            "hpctrace-summaries/17.head/run-2/summary/totals\nhpctrace-summaries/17.head/run/summary/totals\n");
  const json report = site.report("hpctrace-summaries/17.head/run-2");
  EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Send"}, {"count", 2000}}), SizeIs(2));
  EXPECT_THAT(report["notes"].dump(), HasSubstr("HPCTRACE_VERBOS"));
  EXPECT_THAT(site.run(load_module + "hpctrace report nothing").err, HasSubstr("is not a trace"));
}

TEST(Site, OtherProgramsAreLeftAlone) {
  const Sandbox site;
  const std::string script =
      "sh -c 'seq 3 | sort -r; ls /proc/self/fd /proc/self/task/ | wc -l; grep ^Sig[BIC] /proc/self/status; exit 3'";
  const Result plain = site.run(script);
  const Result loaded = site.run(load_module + "grep -q libhpctrace /proc/self/maps && " + script);
  EXPECT_EQ(std::tie(loaded.status, loaded.out, loaded.err), std::tie(plain.status, plain.out, plain.err));
  EXPECT_TRUE(fs::is_empty(site.path()));
}

}  // namespace
}  // namespace hpctrace::test
