hpctrace_folder(USES analysis/functions analysis/mpi)
