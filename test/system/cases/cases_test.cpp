// Every value here is from the comment at the top of the program.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Cases, "ignored_args");
SUITE_ON_EACH_MPI(FortranCases, "fortran_bindings");
SUITE_ON_EACH_MPI(Mpi4Cases, "large_count");

Counts plus(Counts counts, const Counts& more) {
  counts.insert(more.begin(), more.end());
  return counts;
}

TEST_P(Cases, MpiOpenedLocallyByAPlugin) {
  const Sandbox sandbox;
  const std::string mpi = "$PREFIX/programs/" + GetParam();
  EXPECT_EQ(
      sandbox.must("hpctrace run -o trace -- " + mpi + "/mpiexec -n 2 $PLAIN/dlopen_local " + mpi + "/dlopen_local.so")
          .out,
      "ok\n");
  const Events events = Events::read(sandbox);
  const Counts common{{"Init", 1}, {"Comm_rank", 1}, {"Finalize", 1}};
  EXPECT_EQ(events.mpi_calls(0), plus(common, {{"Send", 1}}));
  EXPECT_EQ(events.mpi_calls(1), plus(common, {{"Recv", 1}}));
  EXPECT_THAT(events.named("MPI_Send_enter").texts("site"),
              ElementsAre(EndsWith(line_with("cases/programs/dlopen_local.c", "MPI_Send("))));
  EXPECT_THAT(messages_in(sandbox.report()), ElementsAre(Traffic{0, 1, 1, 24}));
}

TEST_P(Cases, ForkAndSystemAddNoRank) {
  const Job job("fork_system", {.mpi = GetParam()});
  EXPECT_EQ(job.result().out, "ok\n");
  const Events events = job.events();
  EXPECT_THAT(events.named("process_start"), SizeIs(2));
  for (const int rank : {0, 1}) {
    EXPECT_EQ(events.mpi_calls(rank), (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Sendrecv", 2}, {"Finalize", 1}}));
  }
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 2, 8}, Traffic{1, 0, 2, 8}));
}

TEST_P(FortranCases, EachBindingIsRecordedOnceWithItsLine) {
  const Job job("fortran_bindings", {.mpi = GetParam()});
  EXPECT_EQ(job.result().out, "ok\n");
  const Events events = job.events();
  for (const int rank : {0, 1}) {
    EXPECT_EQ(events.mpi_calls(rank), (Counts{{"Init", 1},
                                              {"Comm_rank", 1},
                                              {"Irecv", 3},
                                              {"Send", 3},
                                              {"Wait", 2},
                                              {"Waitany", 1},
                                              {"Allreduce", 3},
                                              {"Comm_get_attr", 1},
                                              {"Barrier", 1},
                                              {"Finalize", 1},
                                              {"Comm_size", 1}}));
  }
  const auto at = [](std::string_view text) {
    return EndsWith(line_with("cases/programs/fortran_bindings.f90", text));
  };
  EXPECT_THAT(events.named("MPI_Send_enter").with("rank", 0).texts("site"),
              ElementsAre(at("MPI_Send(a, 2"), at("MPI_Send(a, 3"), at("MPI_Send(a(1:8:2)")));
  EXPECT_THAT(events.named("MPI_Comm_get_attr_enter").texts("site"), Each(at("call MPI_Comm_get_attr")));
  EXPECT_THAT(events.named("MPI_Send_exit").with("rank", 0).numbers("sent_bytes"), ElementsAre(8, 12, 16));
  EXPECT_THAT(events.named("MPI_Allreduce_exit").numbers("sent_bytes"), Each(4));
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 3, 36}, Traffic{1, 0, 3, 36}));
}

TEST_P(Cases, IgnoredArgumentsAreNotRead) {
  const Job job("ignored_args", {.ranks = 3, .mpi = GetParam()});
  EXPECT_EQ(job.result().out, "ok\n");
  const Events events = job.events();
  const Counts common{{"Init", 1}, {"Comm_rank", 1}, {"Allgather", 1}, {"Gatherv", 1}, {"Send", 1}, {"Finalize", 1}};
  EXPECT_EQ(events.mpi_calls(0), plus(common, {{"Recv", 1}, {"Irecv", 1}, {"Waitall", 1}}));
  for (const int rank : {1, 2}) EXPECT_EQ(events.mpi_calls(rank), common);
  EXPECT_THAT(events.named("MPI_Allgather_exit").numbers("sent_bytes"), Each(8));
  EXPECT_THAT(events.named("MPI_Allgather_exit").numbers("received_bytes"), Each(24));
  for (const int rank : {0, 1, 2}) {
    const ReadEvent gather = events.named("MPI_Gatherv_exit").with("rank", rank).at(0);
    EXPECT_EQ(gather.number("sent_bytes"), 4 * (rank + 1));
    EXPECT_EQ(gather.number("received_bytes"), rank == 0 ? 24 : 0);
  }
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{1, 0, 1, 12}, Traffic{2, 0, 1, 24}));
}

TEST_P(Mpi4Cases, LargeCount) {
  const Job job("large_count", {.mpi = GetParam()});
  const Events events = job.events();
  const Counts common{{"Init", 1}, {"Comm_rank", 1}, {"Finalize", 1}};
  EXPECT_EQ(events.mpi_calls(0), plus(common, {{"Send_c", 1}}));
  EXPECT_EQ(events.mpi_calls(1), plus(common, {{"Recv_c", 1}, {"Get_count_c", 1}}));
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 1, 2147483656}));
}

TEST_P(Cases, CallsInsideCallsAreTheProgramsOnly) {
  const Job job("nested_calls", {.mpi = GetParam()});
  EXPECT_EQ(job.result().out, "ok\n");
  const Events events = job.events();
  for (const int rank : {0, 1}) {
    EXPECT_EQ(events.mpi_calls(rank), (Counts{{"Init", 1},
                                              {"Comm_rank", 1},
                                              {"File_open", 1},
                                              {"File_set_view", 1},
                                              {"File_write_at_all", 1},
                                              {"File_read_at_all", 1},
                                              {"File_close", 1},
                                              {"Comm_create_keyval", 1},
                                              {"Comm_set_attr", 1},
                                              {"Finalize", 1},
                                              {"Allreduce", 1}}));
  }
  EXPECT_THAT(events.named("MPI_Allreduce_enter").numbers("depth"), Each(2));
  EXPECT_THAT(job.messages(), IsEmpty());
  EXPECT_EQ(job.report()["files"],
            json::parse(R"([{"name": "nested_calls.tmp", "calls": 4, "written_bytes": 32, "read_bytes": 32}])"));
}

TEST_P(Mpi4Cases, SessionsWithoutAWorld) {
  const Job job("no_world", {.mpi = GetParam()});
  const Events events = job.events();
  const Counts common{{"Session_init", 1},
                      {"Group_from_session_pset", 1},
                      {"Comm_create_from_group", 1},
                      {"Group_free", 1},
                      {"Comm_rank", 1},
                      {"Initialized", 1},
                      {"Comm_free", 1},
                      {"Session_finalize", 1}};
  EXPECT_EQ(events.mpi_calls(0), plus(common, {{"Send", 1}}));
  EXPECT_EQ(events.mpi_calls(1), plus(common, {{"Recv", 1}}));
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 1, 40}));
}

TEST_P(Cases, OpenMpBeforeInitAndAfterFinalize) {
  const Job job("omp_before_init", {.mpi = GetParam()});
  const Events events = job.events();
  events.expect_proper_nesting();
  for (const int rank : {0, 1}) {
    const Events own = events.with("rank", rank);
    EXPECT_EQ(own.mpi_calls(rank), (Counts{{"Init_thread", 1}, {"Comm_rank", 1}, {"Sendrecv", 2}, {"Finalize", 1}}));
    EXPECT_THAT(own.named("parallel_enter"), SizeIs(3));
    EXPECT_THAT(own.named("implicit_task_enter"), SizeIs(6));
    EXPECT_THAT(own.named("MPI_Sendrecv_enter").numbers("omp_thread"), UnorderedElementsAre(0, 1));
    // The sleep after the second region is in no slice of the worker.
    EXPECT_LE(own.named("implicit_task_exit").with("thread", 1).at(1).time, own.named("parallel_exit").at(1).time);
  }
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 2, 12}, Traffic{1, 0, 2, 12}));
}

TEST_P(Cases, PollsFoldAndAnAbortLosesNothing) {
  const Job job("poll_then_abort", {.mpi = GetParam(), .status = 42});
  EXPECT_THAT(job.result().err, HasSubstr("did not end normally"));
  const Events events = job.events();
  EXPECT_EQ(events.mpi_calls(0),
            (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Irecv", 1}, {"Send", 1}, {"Wait", 1}, {"Abort", 1}}));
  EXPECT_EQ(events.mpi_calls(1), (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Send", 1}, {"Recv", 2}}));
  EXPECT_THAT(events.named("polling_enter"), SizeIs(1));
  EXPECT_THAT(events.named("failed_polls").numbers("count"), ElementsAre(100000, 100000));

  const json report = job.report();
  EXPECT_EQ(report["complete"], false);
  EXPECT_EQ(report["lost_events"], 0);
  for (const char* poll : {"MPI_Test", "MPI_Iprobe"})
    EXPECT_THAT(rows(report["calls"], {{"name", poll}, {"count", 100000}}), SizeIs(1));
  EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 1, 4}, Traffic{1, 0, 1, 8}));
  // MPICH 5 returns from MPI_Abort.
  const std::size_t open_aborts = 1 - events.named("MPI_Abort_exit").size();
  ASSERT_THAT(report["open_calls"], SizeIs(1 + open_aborts));
  EXPECT_THAT(rows(report["open_calls"], {{"name", "MPI_Abort"}}), SizeIs(open_aborts));
  EXPECT_THAT(report["open_calls"].back()["site"].get<std::string>(),
              EndsWith(line_with("cases/programs/poll_then_abort.c", "MPI_INT, 0, 3")));
}

TEST(OpenMpCases, UntiedTasksCompleteOnceEach) {
  const Job job("untied_tasks", {.ranks = 0});
  const Events events = job.events();
  events.expect_proper_nesting();
  EXPECT_THAT(events.named("taskwait_enter"), SizeIs(16));
  EXPECT_THAT(events.named("work_enter").with("kind", "single"), SizeIs(2));
  EXPECT_THAT(events.named("task_exit").with("status", "complete").numbers("task"),
              testing::UnorderedElementsAreArray(events.named("task_create").numbers("task")));
  EXPECT_EQ(job.report()["openmp"],
            json::parse(R"([{"rank": 0, "parallel_regions": 2, "implicit_tasks": 3, "explicit_tasks": 32}])"));
}

}  // namespace
}  // namespace hpctrace::test
