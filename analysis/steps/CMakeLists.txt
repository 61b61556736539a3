hpctrace_folder(USES analysis/functions analysis/waits)
