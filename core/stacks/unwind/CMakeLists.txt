hpctrace_folder(USES core/recorder)
