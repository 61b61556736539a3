hpctrace_folder(USES analysis/hang analysis/replay analysis/steps)
