// All that a back end itself uses of MPI. It links none, so that one serves every library of its ABI. A name that is
// missing here fails the link.
#pragma once

#include <mpi.h>

#pragma weak PMPI_Cart_shift
#pragma weak PMPI_Cartdim_get
#pragma weak PMPI_Comm_group
#pragma weak PMPI_Comm_rank
#pragma weak PMPI_Comm_remote_group
#pragma weak PMPI_Comm_remote_size
#pragma weak PMPI_Comm_size
#pragma weak PMPI_Comm_test_inter
#pragma weak PMPI_Dist_graph_neighbors_count
#pragma weak PMPI_Error_class
#pragma weak PMPI_Finalized
#pragma weak PMPI_Get_elements_x
#pragma weak PMPI_Get_library_version
#pragma weak PMPI_Graph_neighbors_count
#pragma weak PMPI_Group_free
#pragma weak PMPI_Group_rank
#pragma weak PMPI_Group_size
#pragma weak PMPI_Group_translate_ranks
#pragma weak PMPI_Initialized
#pragma weak PMPI_Test_cancelled
#pragma weak PMPI_Topo_test
#pragma weak PMPI_Type_size_x

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
#pragma weak PMPI_Group_from_session_pset
#endif

#if defined(OPEN_MPI)
#pragma weak PMPI_Comm_f2c
#pragma weak PMPI_Type_f2c
#pragma weak PMPI_Win_f2c
#pragma weak ompi_mpi_comm_null
#pragma weak ompi_mpi_comm_self
#pragma weak ompi_mpi_comm_world
#pragma weak ompi_mpi_group_null
#pragma weak ompi_mpi_op_no_op
#pragma weak ompi_mpi_op_replace
#pragma weak ompi_request_null
#endif
