hpctrace_folder(USES collector/lttng collector/relay)
