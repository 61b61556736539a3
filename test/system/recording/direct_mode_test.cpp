// With a user's own LTTng daemon and session.
#include "test/support/ordinary_user.hpp"
#include "test/system/recording/hybrid_counts.hpp"

namespace hpctrace::test {
namespace {

const std::string two_preloaded_ranks = "mpiexec.mpich -env LD_PRELOAD $PWD/prefix/lib/libhpctrace.so -n 2 ";

class DirectMode : public testing::Test {
 protected:
  void SetUp() override {
    install_into(sandbox, "prefix");
    sandbox.must("cp $MPICH/{hybrid,own_events,tidy_daemon} .");
  }

  Result with_daemon(const std::string& script) { return run_with_lttng_daemon(sandbox, script); }

  Result record(const std::string& set_up, const std::string& command) {
    return with_daemon("lttng create -o trace; " + set_up + "; lttng start; " + command + "; lttng destroy");
  }

  Sandbox sandbox;
};

TEST_F(DirectMode, IsChosenWhenASessionAsksForOurEvents) {
  record("lttng enable-event -u 'hpctrace_*'", two_preloaded_ranks + "./hybrid");
  EXPECT_FALSE(fs::exists(sandbox.path() / "hpctrace-trace"));
  const Events events = Events::read(sandbox, "trace");
  expect_hybrid(events);
  EXPECT_THAT(events.named("MPI_Sendrecv_enter").numbers("parallel"), Each(Gt(0)));

  const json report = sandbox.report();
  EXPECT_EQ(report["transport"], "direct");
  EXPECT_THAT(report["flaws"], IsEmpty());
  EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 5, 40}, Traffic{1, 0, 5, 40}));
  EXPECT_THAT(rows(report["call_sites"], {{"name", "MPI_Allreduce"}}).at(0)["site"].get<std::string>(),
              EndsWith(line_with("recording/programs/hybrid.c", "MPI_Allreduce(")));
}

TEST_F(DirectMode, FiltersSeeTheFields) {
  record("lttng enable-event -u 'hpctrace_*' --filter 'rank == 1'", two_preloaded_ranks + "./hybrid");
  const Events events = Events::read(sandbox, "trace");
  EXPECT_THAT(events.numbers("rank"), Each(1));
  expect_hybrid_mpi(events, 1);
  expect_hybrid_openmp(events, 1);
}

TEST_F(DirectMode, FiltersSeeTextsAndTheFieldsAfterThem) {
  record(R"(lttng enable-event -u 'hpctrace_*' --filter 'name == "MPI_Sendrecv" && dest == 0 && recvtag == 7')",
         two_preloaded_ranks + "./hybrid");
  const Events events = Events::read(sandbox, "trace");
  EXPECT_THAT(events.named("MPI_Sendrecv_enter").numbers("rank"), ElementsAre(1, 1, 1, 1, 1));
  EXPECT_THAT(events, SizeIs(5));
}

TEST_F(DirectMode, TheRankIsAContextForTheProgramsOwnEvents) {
  record("lttng enable-event -u 'hpctrace_*,lttng_ust_tracef:*'; lttng add-context -u -t '$app.MPI:rank'",
         two_preloaded_ranks + "./own_events");
  const Events own = Events::read(sandbox, "trace").named("event");
  ASSERT_THAT(own, SizeIs(2));
  for (const ReadEvent& event : own)
    EXPECT_THAT(event.fields, HasSubstr("_app_MPI_rank = { " + event.text("msg") + " }"));
}

TEST_F(DirectMode, SnapshotsAndListingWork) {
  const Result result = with_daemon(
      "lttng create --snapshot -o trace; lttng enable-event -u 'hpctrace_*'; lttng start\n" + two_preloaded_ranks +
      "./hybrid; lttng snapshot record; lttng destroy\n"
      "hpctrace run --mode direct -- bash -c 'while ./tidy_daemon && ! test -e listed; do :; done' &\n"
      "until lttng list -u | grep hpctrace_mpi:MPI_Send_enter; do :; done; touch listed; wait $!");
  EXPECT_THAT(result.out, HasSubstr("hpctrace_mpi:MPI_Send_enter"));
  expect_hybrid(Events::read(sandbox, "trace"));
  EXPECT_THAT(messages_in(sandbox.report()), SizeIs(2));
}

TEST_F(DirectMode, ForkingAndClosingAllDescriptorsAreSafe) {
  record("lttng enable-event -u 'hpctrace_*'", "LD_PRELOAD=$PWD/prefix/lib/libhpctrace.so ./tidy_daemon");
  EXPECT_EQ(Events::read(sandbox, "trace").mpi_calls(0), (Counts{{"Initialized", 3}}));
}

TEST_F(DirectMode, RunLeavesTheUsersSessionsAlone) {
  const Result result =
      record("lttng enable-event -u -a", "hpctrace run -o own -- mpiexec.mpich -n 2 ./hybrid; lttng list");
  EXPECT_THAT(result.out, AllOf(HasOnce("[active]"), Not(HasSubstr("hpctrace ["))));
  EXPECT_EQ(sandbox.report("own")["transport"], "lttng");
  EXPECT_EQ(sandbox.run("grep -rl hpctrace: trace").out, "");
}

}  // namespace
}  // namespace hpctrace::test
