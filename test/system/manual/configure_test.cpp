// What CMake says on a machine that lacks an optional part.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

// Configures with folders of links in place of the machine's programs and pkg-config files, after `change`.
std::string configure_after(const std::string& change, const std::string& options = "") {
  const Sandbox sandbox;
  sandbox.must(
      "mkdir bin pc && cp -sP /usr/bin/* bin && for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); "
      "do cp -sn $folder/*.pc pc; done; " +
      change);
  return sandbox
      .must("PATH=$PWD/bin PKG_CONFIG_LIBDIR=$PWD/pc $CMAKE -S $SOURCE -B build '-DCMAKE_IGNORE_PATH=/usr/bin;/bin' " +
            options + " >log && grep -e Missing: -e 'MPI back end' log")
      .out;
}

TEST(Configure, EachMissingPartGetsALineWithItsCostAndItsPackage) {
  const std::string said = configure_after("rm bin/{mpicc,mpicc.openmpi,gfortran} pc/otf2*.pc", "-DHPCTRACE_TESTS=ON");
  using testing::ContainsRegex;
  EXPECT_THAT(said, ContainsRegex("Missing: Open MPI, so [^\n]*not be traced[^\n]*libopenmpi-dev"));
  EXPECT_THAT(said, ContainsRegex("Missing: a Fortran compiler, so [^\n]*tests[^\n]*gfortran"));
  EXPECT_THAT(said, ContainsRegex("Missing: OTF2 3, so [^\n]*export[^\n]*libopen-trace-format2-dev"));
  EXPECT_THAT(said, AllOf(HasSubstr("libmpich.so"), Not(HasSubstr("Missing: MPICH"))));
}

// As with Debian's openmpi-bin, when libopenmpi-dev is not installed.
TEST(Configure, AnMpiccWithoutItsHeaderIsAMissingMpi) {
  const std::string said = configure_after(
      "rm bin/mpicc{,.openmpi} && printf '#!/bin/sh\\necho gcc -I/nowhere -L/nowhere -lmpi\\n' >bin/mpicc.openmpi && "
      "chmod +x bin/mpicc.openmpi");
  EXPECT_THAT(said, AllOf(HasSubstr("Missing: Open MPI"), HasOnce("Missing:"), HasOnce("MPI back end")));
}

// As Cray's cc.
TEST(Configure, AWrapperNeedsNoShowOption) {
  const std::string said =
      configure_after(R"(printf '#!/bin/sh\n[ "$1" != -show ] && exec mpicc.mpich "$@"\n' >cc && chmod +x cc)",
                      "-DHPCTRACE_MPI_COMPILERS=$PWD/cc");
  EXPECT_THAT(said, HasOnce("MPI back end: mpich-4.0-cc,"));
}

TEST(Configure, LttngAndLibclangAreOptional) {
  const std::string said = configure_after("rm bin/clang* pc/{lttng*,babeltrace2}.pc");
  EXPECT_THAT(said, AllOf(HasSubstr("Missing: LTTng"), HasSubstr("Missing: libbabeltrace2"),
                          HasSubstr("Missing: libclang"), Not(HasSubstr("MPI back end"))));
}

}  // namespace
}  // namespace hpctrace::test
