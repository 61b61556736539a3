#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

void expect_lines(const json& report) {
  const auto expect = [&](const std::string& call, const std::string& function, const std::string& file) {
    EXPECT_THAT(rows(report["call_sites"], {{"rank", 0}, {"name", call}}).at(0)["site"].get<std::string>(),
                AllOf(StartsWith(function + " at /"), EndsWith(line_with("recording/programs/" + file, call + "("))));
  };
  expect("MPI_Init", "main", "lines.c");
  expect("MPI_Comm_size", "ask_size", "lines.c");
  expect("MPI_Barrier", "meet", "lines.c");
  expect("MPI_Bcast", "exchange", "exchange.c");
}

TEST(SourceLines, SurviveInliningTailCallsAndLibraries) {
  expect_lines(Job("lines").report());
  expect_lines(Job("lines_gcc").report());
}

TEST(SourceLines, ComeFromSeparateDebugFilesAndStayInTheTrace) {
  const Sandbox sandbox;
  sandbox.must(
      "mkdir bin && cd bin && cp $MPICH/lines $MPICH/libexchange.so . && for file in *; do "
      "objcopy --only-keep-debug $file $file.debug && strip $file && objcopy --add-gnu-debuglink=$file.debug $file; "
      "done");
  sandbox.must("hpctrace run -o here -- $MPICH/mpiexec -n 2 bin/lines && rm -r bin && mv here trace");
  expect_lines(sandbox.report());
}

TEST(SourceLines, WithoutDebugInformationTheFunctionIsNamed) {
  const Sandbox sandbox;
  sandbox.must(
      "cp $MPICH/lines $MPICH/libexchange.so . && strip -g lines && hpctrace run -o trace -- $MPICH/mpiexec -n 2 "
      "./lines");
  EXPECT_THAT(Events::read(sandbox).named("MPI_Barrier_enter").texts("site"),
              AllOf(SizeIs(2), Each(StartsWith("meet+0x"))));
}

}  // namespace
}  // namespace hpctrace::test
