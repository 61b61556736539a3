hpctrace_folder(USES core/format)
