hpctrace_folder(USES analysis/waits)
