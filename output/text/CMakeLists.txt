hpctrace_folder(USES output/common)
