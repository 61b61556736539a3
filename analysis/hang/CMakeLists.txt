hpctrace_folder(USES analysis/report)
