hpctrace_folder(USES trace/model trace/workers)
