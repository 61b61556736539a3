// Debian's Kokkos, and a program that calls its tool as later versions do.
#include "test/system/user/outline.hpp"

namespace hpctrace::test {
namespace {

TEST(Kokkos, AnUnevenKernelIsTheFirstCauseByItsLabel) {
  const Job job("kokkos_uneven");
  EXPECT_EQ(job.result().out, "10000\n");
  const json report = job.report();
  const json& cause = report["causes"][0];
  EXPECT_EQ(cause["name"], "uneven");
  EXPECT_EQ(cause["rank"], 1);
  EXPECT_THAT(cause["site"].get<std::string>(),
              HasSubstr(line_with("accelerators/programs/kokkos_uneven.cc", "(\"uneven\", 1")));
  EXPECT_THAT(report["findings"][0]["text"].get<std::string>(), StartsWith("The kernel 'uneven' at kokkos_uneven.cc"));
  EXPECT_EQ(report["phases"][0]["name"], "step");

  const Events events = job.events().with("rank", 0);
  EXPECT_THAT(outline(events), HasSubstr("step(even() uneven() norm() deep_copy(saved, field)() MPI_Barrier())"));
  EXPECT_THAT(events.named("kernel_enter").with("name", "norm").texts("pattern"),
              AllOf(SizeIs(10), Each("parallel_reduce")));
  EXPECT_THAT(events.named("deep_copy_enter").numbers("bytes"), Contains(8000).Times(10));
}

TEST(Kokkos, TheUsersToolSeesWhatItSeesUntraced) {
  Sandbox sandbox;
  sandbox.set("KOKKOS_PROFILE_LIBRARY", (programs_folder() / "plain/libkokkos_tool.so").native());
  const std::string untraced = sandbox.must("$MPICH/mpiexec -n 1 $MPICH/kokkos_uneven").out;
  EXPECT_THAT(untraced, AllOf(HasSubstr("begin uneven\nend 1"), HasSubstr("allocate Host saved 8000")));
  EXPECT_EQ(sandbox.must(tracing("kokkos_uneven", {.ranks = 1})).out, untraced);
  EXPECT_THAT(rows(sandbox.report()["calls"], {{"name", "uneven"}, {"count", 10}}), SizeIs(1));
}

// Kokkos would abort if it were given another in its variable.
TEST(Kokkos, AToolOnTheCommandLineHasItsWay) {
  const Job job("kokkos_uneven", {.ranks = 1, .arguments = "--kokkos-tools-library=$PLAIN/libkokkos_tool.so"});
  EXPECT_THAT(job.result().out, HasSubstr("begin uneven"));
  EXPECT_THAT(job.result().err, HasOnce("Kokkos's labels are not recorded"));
}

TEST(Kokkos, ItCanBeLeftOut) {
  const Job job("kokkos_uneven", {.ranks = 1, .options = "--exclude locks,kokkos"});
  EXPECT_THAT(outline(job.events()), AllOf(HasSubstr("MPI_Barrier"), Not(HasSubstr("even"))));
}

TEST(Kokkos, ASummaryCountsKernelsByLabel) {
  const Job job("kokkos_uneven", {.ranks = 1, .options = "--store summary"});
  EXPECT_THAT(rows(job.report()["calls"], {{"name", "uneven"}, {"count", 10}}), SizeIs(1));
}

TEST(Kokkos, LaterVersionsGetNeitherAWarningNorFences) {
  const Job job("newer_kokkos", {.ranks = 0});
  EXPECT_EQ(job.result().out, "fences 0, tunes 0\n");
  EXPECT_THAT(outline(job.events()),
              AllOf(StartsWith("section(region()) region(ramp(parallel("), EndsWith("host fence() halo ready())")));
  const json report = job.report();
  EXPECT_THAT(rows(report["causes"], {{"name", "ramp"}, {"thread", 1}}).at(0)["seconds"].get<double>(), Gt(0.2));
  const json waits = rows(report["waits"], {{"kind", "device"}});
  ASSERT_THAT(waits, SizeIs(1));
  EXPECT_EQ(waits[0]["name"], "halo ready");
  EXPECT_GE(waits[0]["seconds"].get<double>(), 0.1);
}

TEST(Kokkos, LaterVersionsKeepTheUsersToolUnderEitherName) {
  const Sandbox sandbox;
  const std::string traced = "=$PLAIN/libkokkos_tool.so hpctrace run $PLAIN/newer_kokkos";
  EXPECT_EQ(sandbox.must("KOKKOS_TOOLS_LIBS" + traced).out, "fences 1, tunes 0\nbegin ramp\nend 101\n");
  EXPECT_EQ(sandbox.must("KOKKOS_PROFILE_LIBRARY" + traced).out,
            "deprecated\nfences 1, tunes 0\nbegin ramp\nend 101\n");
}

}  // namespace
}  // namespace hpctrace::test
