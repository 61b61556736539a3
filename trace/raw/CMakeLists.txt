hpctrace_folder(USES collector/packing trace/symbols trace/workers)
