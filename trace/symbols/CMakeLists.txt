hpctrace_folder(USES trace/model LINKS PkgConfig::libdw)
