hpctrace_folder(USES trace/workers analysis/model trace/matching)
