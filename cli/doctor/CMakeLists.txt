hpctrace_folder(USES cli/launch trace/symbols LINKS PkgConfig::libdw)
