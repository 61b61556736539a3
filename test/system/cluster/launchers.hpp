// The starts of command lines that launch one rank on each host of ./three_hosts.
#pragma once

#include <string>

namespace hpctrace::test {

// Over TCP, MPICH 4.0 now and then hangs in MPI_Finalize, traced or not. So the jobs that end use Open MPI.
inline const std::string hydra =
    "$MPICH/mpiexec -launcher rsh -launcher-exec $SSH -localhost login -hosts n1,n2,n3 -n 3 ";
inline const std::string open_mpi =
    "mpiexec.openmpi --mca btl tcp,self --mca plm_rsh_agent $SSH --mca plm_rsh_no_tree_spawn 1 --host n1,n2,n3 ";

}  // namespace hpctrace::test
