hpctrace_folder(USES analysis/hang)
