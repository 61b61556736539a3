// One job gives one trace, whatever launched it.
#include "core/job/world.hpp"
#include "test/system/launchers/stand_ins.hpp"

namespace hpctrace::test {
namespace {

// OpenMP only, so that the launcher's word is all there is.
void expect_two_ranks(const Sandbox& sandbox, const std::string& trace) {
  const Events tasks = Events::read(sandbox, trace + "/ctf").named("implicit_task_enter");
  for (const int rank : {0, 1}) EXPECT_THAT(tasks.with("rank", rank), SizeIs(8)) << trace;
}

// Both ranks are under way before either ends, as under MPI.
const std::string regions = "$PLAIN/regions_together ";

TEST(OneTrace, EachLauncherNamesItsJob) {
  for (const std::string variables : {
           " PMI_RANK=%r PMI_SIZE=%n MPI_LOCALRANKID=0 I_MPI_HYDRA_UUID=93590000-a267-d3a0",
           " PMI_RANK=%r PMI_SIZE=%n PMI_FD=%f FLUX_TASK_RANK=%r FLUX_JOB_SIZE=%n FLUX_JOB_ID=f2Xq",
           " PALS_RANKID=%r PALS_APID=0c5b-41d2 PMIX_RANK=%r PMIX_NAMESPACE=0c5b-41d2",
       }) {
    SCOPED_TRACE(variables);
    Sandbox sandbox;
    if (variables.find("HYDRA") != std::string::npos) sandbox.set("WAITS_FOR_OUTPUT", "1");
    sandbox.must(with_preload + stand_in("2 1", variables) + regions + "job 2");
    EXPECT_EQ(sandbox.must("echo trace*").out, "trace\n");
    expect_two_ranks(sandbox, "trace");
  }
}

TEST(OneTrace, TwoCrayStepsAtOnceStayApart) {
  const Sandbox sandbox;
  const std::string step =
      with_preload + stand_in("2 1", " PMI_RANK=%r PMI_SIZE=%n PMI_JOBID=7 PALS_RANKID=%r PALS_APID=7.$step") + regions;
  sandbox.must("for step in 0 1; do " + step + "both 4 & done; wait");
  EXPECT_EQ(sandbox.must("echo trace*").out, "trace trace-2\n");
  for (const char* trace : {"trace", "trace-2"}) expect_two_ranks(sandbox, trace);
}

// Hydra's proxy is then a task, with PMI_RANK=0 like its first rank.
TEST(OneTrace, MpiexecInsideASlurmStep) {
  for (const std::string mpi : {"$MPICH", "$OPENMPI"}) {
    const Sandbox sandbox;
    // Without the rest of Slurm's variables, mpiexec starts its ranks itself.
    const std::string mpiexec =
        stand_in("1 1", " SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_TASK_PID=%p PMI_RANK=0 PMI_SIZE=2 PMI_JOBID=7.0") + mpi +
        "/mpiexec -n 2 ";
    expect_one_ring(sandbox, sandbox.must("hpctrace run -o trace -- " + mpiexec + mpi + "/ring_ends"), 2);
    EXPECT_EQ(sandbox.must(without_leak_check(mpiexec + "hpctrace report --json trace")).out,
              sandbox.must("hpctrace report --json trace").out + "task 0: status 0\n");
  }
}

TEST(OneTrace, HydraWithAPmiPort) {
  const Sandbox sandbox;
  const std::string mpiexec = "$MPICH/mpiexec -pmi-port -n 2 ";
  expect_one_ring(sandbox, sandbox.must(mpiexec + "hpctrace run -o trace -- " + ring_ends), 2);
  const Result shared = sandbox.must(without_leak_check(mpiexec + "hpctrace report --json trace"));
  EXPECT_EQ(shared.out + shared.err, sandbox.must("hpctrace report --json trace").out);
}

TEST(OneTrace, UnderAnUnknownLauncherMpiDecides) {
  const std::string job = stand_in("3 1", pmi) + ring_ends;
  for (const std::string& start : {with_preload, std::string("hpctrace run -o trace -- ")}) {
    const Sandbox sandbox;
    const Result result = sandbox.must(start + job);
    EXPECT_THAT(result.err, AllOf(HasOnce("It is whole"), Not(HasSubstr("already holds"))));
    expect_one_ring(sandbox, result, 3);
  }
}

TEST(OneTrace, AnUntracedRankHoldsNobodyUp) {
  const Sandbox sandbox;
  sandbox.must(stand_in("3 1", pmi) + "sh -c 'test $PMI_RANK = 1 || export " + with_preload + "; exec " + ring_ends +
               "'");
  EXPECT_EQ(sandbox.must("echo trace*").out, "trace\n");
  const Events events = Events::read(sandbox);
  for (const int rank : {0, 2}) EXPECT_EQ(events.mpi_calls(rank)["Isend"], 300);
  EXPECT_THAT(sandbox.report()["flaws"].dump(), HasSubstr("rank 1"));
}

TEST(OneTrace, JobsThatMpiCannotTellApartAreNotMixed) {
  Sandbox sandbox;
  sandbox.set("WAITS_FOR_OUTPUT", "1");
  const std::string job = stand_in("2 1", pmi) + ring_ends + "stuck";
  const std::string wait_until_ready = "until rm ready 2>/dev/null; do sleep 0.01; done; ";
  sandbox.must(with_preload + job + " & " + wait_until_ready + with_preload + job + " & " + wait_until_ready +
               "kill $(jobs -p); wait");
  for (const char* trace : {"trace", "trace-2", "trace-3", "trace-4"})
    EXPECT_EQ(sandbox.report(trace)["complete"], false);
}

TEST(OneTrace, TheLastRanksOfTwoSuchJobsAreNotMixedEither) {
  const Sandbox sandbox;
  const TraceFolder wanted(sandbox.path() / "trace");
  std::vector<NodeFolder> nodes;
  for (const int rank : {0, 1, 0, 1}) {
    nodes.push_back(TraceFolder::candidate(wanted.path(), static_cast<int>(nodes.size()) + 1).node("host"));
    fs::create_directories(nodes.back().path());
    note_world(nodes.back(), wanted, rank, 2);
  }
  // Rank 0 of the first job and rank 1 of the second are finished, which leaves one rank of each.
  for (const NodeFolder& node : {nodes[0], nodes[3]}) {
    EXPECT_THAT(nodes_of_world(node), SizeIs(0));
    fs::create_directory(node.trace().ctf());
  }
  EXPECT_THAT(nodes_of_world(nodes[2]), SizeIs(0));
}

}  // namespace
}  // namespace hpctrace::test
