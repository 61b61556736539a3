hpctrace_folder(USES output/slices trace/workers)
