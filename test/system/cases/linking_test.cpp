// However a program is linked and loaded, it does what it does untraced, and each of its MPI calls is recorded once.
// Every value here is from the comment at the top of the program.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

SUITE_ON_EACH_MPI(Linking, "linked_layer");
SUITE_ON_EACH_MPI(FortranLinking, "fortran_layer");

const std::string run_traced = "hpctrace run -o trace -- ";

std::string folder_of(const std::string& mpi) { return "$PREFIX/programs/" + mpi + "/"; }
std::string on_two_ranks(const std::string& mpi) { return folder_of(mpi) + "mpiexec -n 2 "; }

// Runs the command without and with `tracer` in front of it, and returns what it printed both times.
std::string same_output(const Sandbox& sandbox, const std::string& tracer, const std::string& command) {
  const std::string untraced = sandbox.must(command).out;
  EXPECT_EQ(sandbox.must(tracer + command).out, untraced) << command;
  return untraced;
}

class Sanitized : public testing::TestWithParam<std::string> {
 protected:
  // UCX's memory hooks crash any program under a sanitizer, and hwloc's plug-ins leak.
  Sanitized() {
    sandbox.set("UCX_MEM_EVENTS", "no");
    sandbox.set("HWLOC_PLUGINS_PATH", "/nonexistent");
  }

  void expect_traced() const {
    EXPECT_EQ(Events::read(sandbox).mpi_calls(1),
              (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Sendrecv", 1}, {"Finalize", 1}}));
    EXPECT_EQ(sandbox.report()["complete"], true);
  }

  Sandbox sandbox;
};

INSTANTIATE_TEST_SUITE_P(, Sanitized,
                         testing::Values("asan_gcc", "asan_clang", "asan_clang_shared", "lsan_gcc", "tsan_clang"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Sanitized, RunsAndIsTraced) {
  EXPECT_EQ(same_output(sandbox, run_traced, on_two_ranks("mpich") + "$MPICH/" + GetParam()), "ok\n");
  expect_traced();
}

TEST_F(Sanitized, RunsFromAScriptThatSetsItsOptionsUnderABarePreload) {
  EXPECT_EQ(same_output(sandbox, "LD_PRELOAD=$LIBRARY HPCTRACE_OUTPUT=trace ",
                        on_two_ranks("mpich") + "sh -c 'ASAN_OPTIONS=verbosity=0 exec $MPICH/asan_own_options'"),
            "ok\n");
  expect_traced();
}

TEST_F(Sanitized, StillFindsTheFaultWithTheProgramsOwnOptions) {
  for (const std::string preload : {"", "$LIBRARY", "$(gcc -print-file-name=libasan.so):$LIBRARY"}) {
    const Result result = sandbox.run("ASAN_OPTIONS= LD_PRELOAD=" + preload + " $MPICH/asan_own_options overflow");
    EXPECT_EQ(result.status, 42) << preload;
    EXPECT_THAT(result.err, HasSubstr("heap-buffer-overflow"));
  }
}

const std::string preloaded = "LD_PRELOAD=$LIBRARY ";
const std::string has_none = "MPI_Initialized: weak 0 0, look-up 0 0 0, versioned 0\n";

TEST(OptionalFunctions, AProgramWithoutMpiFindsNone) {
  const Sandbox sandbox;
  for (const std::string program :
       {"optional_without_mpi", "optional_profiled", "open_plugins $PLAIN/optional_without_mpi.so"}) {
    EXPECT_THAT(same_output(sandbox, preloaded, "$PLAIN/" + program), StartsWith(has_none));
  }
}

TEST_P(Linking, OnlyTheFunctionsOfItsOwnMpiAreFound) {
  const Sandbox sandbox;
  const std::string mpi = folder_of(GetParam());
  EXPECT_THAT(same_output(sandbox, preloaded, mpi + "optional_functions"),
              AllOf(StartsWith("MPI_Initialized: weak 1 1, look-up 1 1 1"),
                    HasSubstr("mpi_barrier_: weak 0 0, look-up 0 0 0")));

  const auto opening = [&](const std::string& words) {
    return same_output(sandbox, preloaded, "$PLAIN/open_plugins " + words);
  };
  const std::string with_mpi = mpi + "optional_functions.so";
  EXPECT_THAT(opening(with_mpi + " $PLAIN/optional_without_mpi.so"),
              AllOf(StartsWith("MPI_Initialized: weak 1 1, look-up 1 1 0"), HasSubstr(has_none)));
  EXPECT_THAT(opening("global " + with_mpi + " $PLAIN/optional_without_mpi.so"), Not(HasSubstr(has_none)));
  EXPECT_THAT(opening(mpi + "optional_sibling.so"), StartsWith("MPI_Initialized: weak 1 1, look-up 1 1 0"));
  EXPECT_THAT(opening("deep " + with_mpi), StartsWith("MPI_Initialized: weak 1 1, look-up 1 1 0"));
}

TEST_P(Linking, APluginIsTracedHoweverItIsOpened) {
  for (const std::string mode : {"deep", "deep-lazy"}) {
    const Sandbox sandbox;
    const std::string host = "$PLAIN/open_plugins $PLAIN/optional_without_mpi.so " + mode + " ";
    const std::string plugin = folder_of(GetParam()) + "dlopen_local.so";
    EXPECT_THAT(same_output(sandbox, run_traced, on_two_ranks(GetParam()) + host + plugin + " | sort"),
                HasSubstr("ok"));
    EXPECT_EQ(Events::read(sandbox).mpi_calls(0),
              (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Send", 1}, {"Finalize", 1}}));
    EXPECT_THAT(messages_in(sandbox.report()), ElementsAre(Traffic{0, 1, 1, 24})) << mode;
  }
}

TEST_P(Linking, CallsThroughALinkedLayerAreRecordedOnce) {
  for (const std::string program : {"linked_layer", "linked_layer_bound"}) {
    const Sandbox sandbox;
    EXPECT_EQ(same_output(sandbox, run_traced, on_two_ranks(GetParam()) + folder_of(GetParam()) + program),
              "12 bytes\n");
    const Events events = Events::read(sandbox);
    EXPECT_EQ(events.mpi_calls(0),
              (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Comm_dup", 1}, {"Send", 3}, {"Barrier", 1}, {"Finalize", 1}}));
    EXPECT_THAT(events.named("unseen"), IsEmpty());
    EXPECT_THAT(events.named("MPI_Send_enter").texts("site"),
                Each(EndsWith(line_with("cases/programs/linked_layer.c", "MPI_Send(&x"))));
    EXPECT_THAT(messages_in(sandbox.report()), ElementsAre(Traffic{0, 1, 3, 12})) << program;
  }
}

TEST_P(FortranLinking, CallsThroughALinkedLayerAreRecordedOnce) {
  const Sandbox sandbox;
  EXPECT_EQ(same_output(sandbox, run_traced, on_two_ranks(GetParam()) + folder_of(GetParam()) + "fortran_layer"),
            "barrier\nbarrier\nbarrier\nbarrier\n");
  EXPECT_EQ(Events::read(sandbox).mpi_calls(1), (Counts{{"Init", 1}, {"Barrier", 2}, {"Finalize", 1}}));
}

TEST_P(Linking, CallsByHandleAreRecordedAndStillPassOtherToolsBy) {
  const std::string mpi = folder_of(GetParam());
  for (const std::string& tool : {std::string(), mpi + "libother_tool.so"}) {
    const Sandbox sandbox;
    const std::string launch = on_two_ranks(GetParam()) + "env HPCTRACE_OUTPUT=trace LD_PRELOAD=";
    EXPECT_EQ(sandbox.must(launch + tool + " " + mpi + "calls_by_handle").out, "");
    EXPECT_EQ(sandbox.must(launch + "$LIBRARY:" + tool + " " + mpi + "calls_by_handle").out, "");
    EXPECT_EQ(Events::read(sandbox).mpi_calls(1), (Counts{{"Init", 1}, {"Barrier", 5}, {"Finalize", 1}})) << tool;
  }
}

TEST_P(Linking, TheTraceNamesTheMpiLibrary) {
  const Job job("calls_by_handle", {.mpi = GetParam()});
  EXPECT_THAT(job.events().named("property").with("key", "mpi_library").texts("value"),
              AllOf(SizeIs(2), Each(testing::MatchesRegex("(MPICH |Open MPI v)[0-9][0-9.a-z]+"))));
}

TEST(HiddenInit, MarksTheTrace) {
  const Job job("calls_by_handle", {.arguments = "hidden"});
  const Events events = job.events();
  EXPECT_EQ(events.mpi_calls(1), (Counts{{"Barrier", 5}, {"Finalize", 1}}));
  EXPECT_THAT(events.named("unseen").texts("reason"), AllOf(SizeIs(2), Each(HasSubstr("MPI_Init was called"))));
}

TEST(MpiPreloadedAheadOfUs, IsTraced) {
  const Sandbox sandbox;
  const std::string script = "sh -c 'LD_PRELOAD=libmpich.so.12:$LD_PRELOAD exec $MPICH/linked_layer'";
  EXPECT_EQ(same_output(sandbox, run_traced, on_two_ranks("mpich") + script), "12 bytes\n");
  EXPECT_EQ(Events::read(sandbox).mpi_calls(1),
            (Counts{{"Init", 1}, {"Comm_rank", 1}, {"Comm_dup", 1}, {"Recv", 3}, {"Barrier", 1}, {"Finalize", 1}}));
}

TEST(StaticMpi, IsSaidToBeUnseen) {
  const Sandbox sandbox;
  EXPECT_EQ(same_output(sandbox, run_traced, on_two_ranks("mpich") + "$MPICH/static_mpi"), "2 threads\n");
  EXPECT_THAT(Events::read(sandbox).named("unseen").with("runtime", "mpi").texts("reason"),
              AllOf(SizeIs(2), Each(HasSubstr("statically"))));
  EXPECT_THAT(sandbox.run("hpctrace doctor $MPICH/static_mpi").out, HasSubstr("it is linked statically"));
}

}  // namespace
}  // namespace hpctrace::test
