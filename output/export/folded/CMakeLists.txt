hpctrace_folder(USES output/export)
