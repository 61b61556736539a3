hpctrace_folder(USES trace/model)
