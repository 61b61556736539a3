// The stubs of hpctrace.h and hpctrace.F90, and the interfaces of TAU and PerfStubs.
#include "test/support/ordinary_user.hpp"
#include "test/system/user/outline.hpp"

namespace hpctrace::test {
namespace {

void expect_every_call(const Events& events) {
  EXPECT_EQ(outline(events), "outer(inner() inner() inner()) last()");
  EXPECT_THAT(events.named("counter").texts("counter"), Each("residual"));
  EXPECT_THAT(events.named("counter").texts("value"), ElementsAre("0", "0.5", "1"));
  EXPECT_THAT(events.named("metadata").with("key", "mesh").texts("value"), ElementsAre("coarse"));
  EXPECT_THAT(events.named("thread_name").texts("text"), ElementsAre("driver"));
  EXPECT_THAT(events.named("note"), IsEmpty());
}

class Stubs : public testing::TestWithParam<std::string> {
 protected:
  Sandbox sandbox;
  std::string program = "$PLAIN/timers_" + GetParam();
};
INSTANTIATE_TEST_SUITE_P(, Stubs, testing::Values("c", "cxx", "fortran"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Stubs, DoNothingWithoutTheLibrary) {
  const Result result = sandbox.must(program + " && ls -A && ! objdump -p " + program + " | grep 'NEEDED.*hpctrace'");
  EXPECT_EQ(result.out + result.err, "done\n");
}

TEST_P(Stubs, RecordWithIt) {
  sandbox.must("hpctrace run -o trace " + program);
  expect_every_call(Events::read(sandbox));
  const json report = sandbox.report();
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(rows(report["calls"], {{"name", "inner"}, {"count", 3}}), SizeIs(1));
}

TEST_P(Stubs, OpenItWithoutAPreload) {
  const std::string variable = GetParam() == "cxx" ? "HPCTRACE_LIBRARY=$LIBRARY" : "HPCTRACE_PATH=$PWD/no::$PREFIX";
  sandbox.must(variable + " HPCTRACE_OUTPUT=trace " + program);
  expect_every_call(Events::read(sandbox));
}

TEST_P(Stubs, SayWhereTheyLookedInVain) {
  const Result result = sandbox.must("HPCTRACE_LIBRARY=./gone.so HPCTRACE_PATH=first:second " + program);
  EXPECT_EQ(result.out, "done\n");
  EXPECT_THAT(result.err, AllOf(HasOnce("runs untraced"), HasSubstr("./gone.so"), HasSubstr("first/libhpctrace.so"),
                                HasSubstr("second/lib/libhpctrace.so")));
}

TEST(Timers, NestDeeperThanOneByteCounts) {
  const Job job("deep", {.ranks = 0});
  const Events events = job.events();
  events.expect_proper_nesting();
  EXPECT_EQ(events.named("region_enter").numbers("depth").back(), 300);
  EXPECT_THAT(rows(job.report()["calls"], {{"name", "level"}, {"count", 300}}), SizeIs(1));
}

TEST(Timers, AMacroCompilesThemAway) {
  const Sandbox sandbox;
  EXPECT_EQ(sandbox.must("$PLAIN/timers_disabled && ! nm $PLAIN/timers_disabled | grep -E 'dlsym|hpctrace_'").out,
            "done\n");
  sandbox.must(
      "cc -fsyntax-only -Wall -Werror -DHPCTRACE_DISABLE -I$PREFIX/include "
      "$SOURCE/test/system/user/programs/timers.cc");
  sandbox.must("gfortran -c -DHPCTRACE_DISABLE $PREFIX/include/hpctrace.F90 && ! nm hpctrace.o | grep dlsym");
}

TEST(Timers, CMakeAndPkgConfigFindAMovedCopy) {
  Sandbox sandbox;
  install_into(sandbox, "moved");
  sandbox.must(
      "$CMAKE -S $SOURCE/test/system/user/programs/consumer -B b -DCMAKE_PREFIX_PATH=$PWD/moved && $CMAKE --build b");
  sandbox.must(
      "cc $SOURCE/test/system/user/programs/timers.c -I$SOURCE $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config "
      "--cflags "
      "--libs hpctrace)");
  EXPECT_EQ(sandbox.must("b/in_c && ./a.out && hpctrace run -o trace b/in_fortran").out, "done\ndone\ndone\n");
  expect_every_call(Events::read(sandbox));
}

Job scenario(const std::string& name, const std::string& options = "", int status = 0) {
  return Job("timers_c", {.ranks = 0, .options = options, .arguments = name, .status = status});
}

TEST(Timers, ARegionHasItsSourceLine) {
  for (const auto& [program, file] : {std::pair("timers_c", "timers.c"), std::pair("timers_cxx", "timers.cc")}) {
    EXPECT_THAT(
        Job(program, {.ranks = 0}).events().named("region_enter").at(0).text("site"),
        AllOf(EndsWith(line_with(std::string("user/programs/") + file, "(\"outer\")")), Not(HasSubstr("near"))));
  }
}

TEST(Timers, PlainThreadsHaveTheirOwnRegionsAndNames) {
  const Events events = scenario("threads").events();
  events.expect_proper_nesting();
  EXPECT_THAT(events.named("thread_name").texts("text"), UnorderedElementsAre("one", "two", "three"));
  for (const std::int64_t thread : events.named("thread_name").numbers("thread"))
    EXPECT_THAT(events.named("region_enter").with("thread", thread).with("name", "shared"), SizeIs(100));
  EXPECT_THAT(events.named("region_enter").with("name", "left open"), SizeIs(4));
  EXPECT_THAT(events.named("region_enter").with("name", "in the child"), IsEmpty());
}

TEST(Timers, ANameMaySitInAReusedBuffer) {
  const Events events = scenario("reused_buffer").events();
  EXPECT_EQ(outline(events), "level 0(level 1(level 2()))");
  EXPECT_THAT(events.named("note"), IsEmpty());
}

TEST(Timers, FiltersTakeNames) {
  const Events events = scenario("", "--exclude 'out*,counters'").events();
  EXPECT_EQ(outline(events), "inner() inner() inner() last()");
  EXPECT_THAT(events.named("counter"), IsEmpty());
}

void expect_one_warning(const std::string& name, const char* warning, const std::string& slices) {
  const Job job = scenario(name);
  const Events events = job.events();
  EXPECT_THAT(job.result().err, HasSubstr(warning));
  EXPECT_THAT(events.named("note").texts("text"), ElementsAre(HasSubstr(warning)));
  EXPECT_EQ(outline(events), slices);
  EXPECT_EQ(job.report()["complete"], true);
}

TEST(Misuse, AnEndWithoutABeginIsIgnored) {
  expect_one_warning("end_without_begin", "'never begun' was ended without a begin", "a(b())");
}

TEST(Misuse, OverlappingRegionsEndTogether) { expect_one_warning("overlap", "while 'b' was open", "a(b()) a(b())"); }

TEST(Misuse, ANullNameIsRecordedAsSuch) { expect_one_warning("null_name", "null pointer", "(null)()"); }

TEST(Misuse, AHugeNameIsCut) {
  const std::string slice = "?" + std::string(1023, 'x') + "()";
  expect_one_warning("huge_name", "is cut", slice + " " + slice);
}

TEST(Misuse, NestingHasALimit) {
  std::string slices;
  for (int i = 0; i < 4096; ++i) slices += "again(";
  expect_one_warning("endless_nesting", "over 4096 deep", slices + std::string(4096, ')'));
}

TEST(Misuse, MillionsOfNamesShareOneRow) {
  const Job job = scenario("many_names");
  EXPECT_THAT(job.result().err, HasSubstr("over 65535 timer names"));
  EXPECT_EQ(job.must("hpctrace report --json trace | jq -c '[.complete, (.calls | length, (.[] | select(.name == "
                     "\"(other)\").count))]'")
                .out,
            "[true,65536," + std::to_string(2000000 - 65535) + "]\n");
}

TEST(Timers, AHostSetsOptionsAndEndsTheTrace) {
  const Sandbox sandbox;
  const Result result = sandbox.must("HPCTRACE_LIBRARY=$LIBRARY $PLAIN/timers_c host");
  EXPECT_THAT(result.err, AllOf(HasSubstr("Use collector, direct or auto"), HasSubstr("Recording has begun")));
  EXPECT_EQ(outline(Events::read(sandbox, "chosen/ctf")), "hosted()");
  EXPECT_EQ(sandbox.report("chosen")["complete"], true);
}

TEST(Timers, AKilledProgramShowsItsOpenRegion) {
  EXPECT_THAT(rows(scenario("killed", "", 137).report()["open_calls"], {{"name", "fatal"}}), SizeIs(1));
}

void expect_instrumented(const Job& job, const std::string& later_slices) {
  const Events events = job.events();
  const std::string exchange = "MPI_Comm_rank() MPI_Sendrecv()";
  for (const int rank : {0, 1}) {
    EXPECT_EQ(outline(events, rank),
              "MPI_Init() solve(" + exchange + ") " + later_slices + exchange + " MPI_Finalize()");
  }
  EXPECT_THAT(events.named("counter").with("counter", "bytes").texts("value"), ElementsAre("4", "4"));
  EXPECT_THAT(events.named("metadata").texts("value"), ElementsAre("cg", "cg"));
  EXPECT_THAT(events.named("note"), IsEmpty());
  EXPECT_THAT(job.messages(), ElementsAre(Traffic{0, 1, 2, 8}, Traffic{1, 0, 2, 8}));
}

TEST(Tau, ItsStubsRecordAndCannotSpoilTheMpiTrace) {
  expect_instrumented(Job("instrumented", {.arguments = "tau"}), "");
}

TEST(PerfStubs, ItsCallsRecord) {
  const Job job("instrumented", {.arguments = "perfstubs"});
  expect_instrumented(job, "phase(first() second()) ");
  EXPECT_THAT(job.events().named("counter").with("rank", 0).texts("value"), ElementsAre("4", "7", "2"));
}

TEST(PerfStubs, AnotherToolGetsTheCallsToo) {
  const Sandbox sandbox;
  const Result result =
      sandbox.must("LD_PRELOAD=$PLAIN/libother_timers.so " + tracing("instrumented", {.arguments = "perfstubs"}));
  EXPECT_THAT(result.out, AllOf(HasSubstr("other tool starts solve"), HasSubstr("other tool stops solve")));
  EXPECT_THAT(Events::read(sandbox).named("region_enter").with("name", "solve").numbers("rank"),
              UnorderedElementsAre(0, 1));
}

}  // namespace
}  // namespace hpctrace::test
