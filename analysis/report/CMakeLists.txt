hpctrace_folder(USES analysis/profile analysis/waits analysis/hang)
