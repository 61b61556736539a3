#include "trace/symbols/function_name.hpp"

#include <gtest/gtest.h>

#include <map>

#include "trace/symbols/owners.hpp"

namespace hpctrace::test {
namespace {

void expect_names(const std::map<std::string, std::string>& names, bool may_be_fortran) {
  for (const auto& [symbol, name] : names) EXPECT_EQ(name_of_symbol(symbol, may_be_fortran).text, name) << symbol;
}

TEST(FunctionNames, OfCxxKeepTheirClassAndNoArguments) {
  expect_names({{"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
                {"_ZN4GridIdLi3EE5sweepILb1EEEdd", "Grid::sweep"},
                {"_ZNK4GridISt6vectorIiSaIiEEE4sizeEv", "Grid::size"},
                {"_ZN12_GLOBAL__N_14workEv", "work"},
                {"_ZN4GridIdED2Ev", "Grid::~Grid"},
                {"_Z4nameB5cxx11v", "name"},
                {"_ZNK4GridIdEclEi", "Grid::operator()"},
                {"_ZN4GridixEi", "Grid::operator[]"},
                {"_ZlsIdERSoS0_RK4GridIT_E", "operator<<"},
                {"_ZltRK1AS1_", "operator<"},
                {"_ZN1AptEv", "A::operator->"},
                {"_ZNK1AcvjEv", "A::operator unsigned int"},
                {"_Znam", "operator new[]"},
                {"_Z9operatorsv", "operators"},
                {"_ZThn8_N1A3runEv", "A::run"},
                {"_ZZ4stepvENKUliE0_clEi", "step::{lambda}"},
                {"_ZZ4stepvENK3$_1clEi", "step::{lambda}"},
                {"_ZZNK1A1fEvENKUlT_E_clIiEEDaS0_", "A::f::{lambda}"},
                {"_Z6forallIZ4stepvEUliE_EviT_", "forall"},
                {"_Zbroken", "_Zbroken"}},
               false);
}

TEST(FunctionNames, OfClonesAndBodiesAreTheirFunctions) {
  for (const char* clone :
       {"solve.cold", "solve.isra.0", "_Z5solvei.constprop.0.cold", "solve.llvm.123", "solve@@V_1"}) {
    EXPECT_EQ(name_of_symbol(clone, false).text, "solve");
    EXPECT_FALSE(name_of_symbol(clone, false).is_outlined) << clone;
  }
  for (const char* body : {"solve._omp_fn.0", "_Z5solvev.omp_outlined.3", "solve_..omp_par",
                           "solve_.DIR.OMP.PARALLEL.2", "L_solve__12__par_region0_2_0", "__nv_solve__F1L12_1"}) {
    EXPECT_EQ(name_of_symbol(body, true).text, "solve");
    EXPECT_TRUE(name_of_symbol(body, true).is_outlined) << body;
  }
  EXPECT_EQ(name_of_symbol(".omp_task_entry.", false).text, "");
}

TEST(FunctionNames, OfFortranAreAsWritten) {
  expect_names({{"dgemm_", "dgemm"},
                {"__heat_MOD_relax", "relax"},
                {"inner.0", "inner"},
                {"MAIN__", "MAIN"},
                {"_QMheatPrelax", "relax"},
                {"_QMheatFrelaxPinner", "inner"},
                {"_QQmain", "MAIN"},
                {"heat_mp_relax_", "relax"},
                {"relax_IP_inner_", "inner"},
                {"Written_in_C_", "Written_in_C_"}},
               true);
  expect_names({{"in_c_", "in_c_"}, {"__heat_MOD_relax", "relax"}}, false);
}

TEST(Owners, GoByWholeNamesOfLibraries) {
  const std::map<std::string, Owner> owners{{"/lib/libm.so.6", Owner::system},
                                            {"/lib64/libc-2.28.so", Owner::system},
                                            {"/usr/bin/python3.11", Owner::system},
                                            {"/opt/cray/libmpi_gnu_123.so.12", Owner::mpi},
                                            {"/lib/openmpi/mca_btl_vader.so", Owner::mpi},
                                            {"/site-packages/numpy.libs/libgomp-a34b3233.so.1", Owner::openmp},
                                            {"/lib/libhpctrace.so", Owner::tracer},
                                            {"/home/libmesh.so", Owner::program},
                                            {"/home/libmpile.so", Owner::program},
                                            {"/home/libc.d/solver", Owner::program}};
  for (const auto& [path, owner] : owners) EXPECT_EQ(owner_of_library(path), owner) << path;
}

}  // namespace
}  // namespace hpctrace::test
