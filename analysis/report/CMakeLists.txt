hpctrace_folder(USES analysis/findings)
