hpctrace_folder(USES trace/symbols trace/workers)
