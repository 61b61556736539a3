hpctrace_folder(USES core/support)
