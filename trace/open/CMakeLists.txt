hpctrace_folder(USES trace/finish trace/lttng)
