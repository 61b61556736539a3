// An installed copy, moved to another folder, as a user has it.
#include "test/support/ordinary_user.hpp"
#include "test/system/recording/hybrid_counts.hpp"

namespace hpctrace::test {
namespace {

class Installed : public testing::Test {
 protected:
  void SetUp() override {
    install_into(sandbox, "my tools");
    sandbox.set("HOME", "/nonexistent");
    sandbox.must("cp $MPICH/hybrid .");
  }

  Sandbox sandbox;
};

TEST_F(Installed, TracesThroughLttngAsAnOrdinaryUser) {
  sandbox.must(as_ordinary_user() + "hpctrace run -o 'my trace' -- mpiexec.mpich -n 2 ./hybrid");
  expect_hybrid(Events::read(sandbox, "my trace/ctf"));
  EXPECT_EQ(sandbox.report("my trace")["transport"], "lttng");
  sandbox.must("cmp 'my trace/hpctrace.xml' $SOURCE/share/hpctrace.xml && xmllint --noout 'my trace/hpctrace.xml'");
}

TEST_F(Installed, AnUnwritableFolderIsRefusedBeforeTheProgramRuns) {
  const Result result =
      sandbox.run("mkdir -m 555 locked && " + as_ordinary_user() + "hpctrace run -o locked/trace -- ./hybrid");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("locked/trace: Permission denied"), HasSubstr("-o"), Not(HasSubstr("done"))));
}

TEST_F(Installed, TracesNetPipeWithNothingLost) {
  sandbox.must("hpctrace run -o trace -- mpiexec.mpich -n 2 NPmpich2 -n 20 -p 0 -u 1024");
  const json report = sandbox.report();
  EXPECT_EQ(report["complete"], true);
  EXPECT_EQ(report["transport"], "lttng");
  EXPECT_EQ(report["unmatched_messages"], 0);
  const Events events = Events::read(sandbox);
  const std::vector<Traffic> messages = messages_in(report);
  ASSERT_THAT(messages, SizeIs(2));
  for (const Traffic& traffic : messages) {
    EXPECT_GT(traffic.count, 1000);
    EXPECT_EQ(traffic.count, events.mpi_calls(traffic.from)["Send"]);
    EXPECT_EQ(traffic.count, events.mpi_calls(traffic.to)["Recv"]);
  }
}

TEST_F(Installed, AnMpiWithoutABackEndRunsUntraced) {
  const Result result = sandbox.must("rm my*/lib/hpctrace/mpi/mpich-* && hpctrace run -- mpiexec.mpich -n 2 ./hybrid");
  EXPECT_EQ(result.out, "sum 330\n");
  EXPECT_THAT(result.err, AllOf(HasOnce("there is no back end for"), HasSubstr("HPCTRACE_MPI_COMPILERS")));
  EXPECT_THAT(Events::read(sandbox, "hpctrace-trace/ctf").named("unseen").with("runtime", "mpi"), SizeIs(2));
  EXPECT_THAT(sandbox.run("hpctrace doctor ./hybrid").out, HasSubstr("HPCTRACE_MPI_COMPILERS"));

  sandbox.must(
      "$CMAKE --install $PREFIX --component back_ends --prefix 'my tools' && hpctrace run -o trace -- mpiexec.mpich -n "
      "2 ./hybrid");
  expect_hybrid(Events::read(sandbox));
}

// As a container does, with a vendor's library.
TEST_F(Installed, AnotherLibraryOfTheSameAbiIsTraced) {
  sandbox.must(
      "mkdir vendor && cp $(ldd hybrid | awk '/libmpich/ {print $3}') vendor/libmpi_cray.so.12 && "
      "ln -s libmpi_cray.so.12 vendor/libmpich.so.12");
  sandbox.set("LD_LIBRARY_PATH", (sandbox.path() / "vendor").native());
  EXPECT_THAT(sandbox.must("hpctrace doctor ./hybrid").out, HasSubstr("vendor/libmpich.so.12, through mpich-"));
  sandbox.must("hpctrace run -o trace -- mpiexec.mpich -n 2 ./hybrid");
  expect_hybrid(Events::read(sandbox));
  const Result together = sandbox.must(without_leak_check("mpiexec.mpich -n 2 hpctrace report trace"));
  EXPECT_EQ(together.out, sandbox.must("hpctrace report trace").out);
  EXPECT_EQ(together.err, "");
}

TEST_F(Installed, LinkingWithTheLibraryKeepsMpi) {
  sandbox.must(
      "ln -s my*/lib lib && mpicc.mpich $SOURCE/test/system/cluster/programs/ring_exchange.c -Wl,--as-needed -Llib "
      "-lhpctrace -Wl,-rpath,$PWD/lib -o linked && HPCTRACE_OUTPUT=trace mpiexec.mpich -n 2 ./linked 3");
  EXPECT_THAT(messages_in(sandbox.report()), ElementsAre(Traffic{0, 1, 6, 24}, Traffic{1, 0, 6, 24}));
}

TEST_F(Installed, TheLoaderNeedsOnlyLibc) {
  EXPECT_EQ(sandbox.must("objdump -p my*/lib/libhpctrace.so | awk '/NEEDED/ && !/ld-linux/ {print $2}'").out,
            "libc.so.6\n");
}

TEST_F(Installed, EveryFunctionOfEachMpiHasAStub) {
  const std::string names =
      "names() { nm -D --defined-only \"$1\" | awk '{print $3}' | grep -E \"^$2MPIX?_[A-Z][a-z_]\" | sed \"s/^$2//\" | "
      "sort; }; ";
  for (const std::string mpi : {"MPICH", "OPENMPI"}) {
    const std::string library = "$(ldd $" + mpi + "/hybrid | awk '/libmpi(ch)?[.]so/ {print $3}')";
    EXPECT_GT(std::stoi(sandbox.must(names + "names " + library + " P | wc -l").out), 400);
    EXPECT_EQ(sandbox.must(names + "comm -23 <(names " + library + " P) <(names $LIBRARY '')").out, "") << mpi;
  }
}

}  // namespace
}  // namespace hpctrace::test
