hpctrace_folder(USES collector/lttng/common)
