hpctrace_folder(USES analysis/model trace/matching)
