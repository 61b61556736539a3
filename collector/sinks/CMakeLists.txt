hpctrace_folder(USES collector/lttng collector/packing collector/relay)
