hpctrace_folder(USES trace/open)
