hpctrace_folder(USES analysis/profile)
