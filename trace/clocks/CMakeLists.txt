hpctrace_folder(USES trace/matching trace/raw)
