hpctrace_folder(USES trace/clocks trace/ctf trace/lttng trace/packed trace/summary)
