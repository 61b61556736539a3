hpctrace_folder(USES analysis/profile analysis/mpi)
