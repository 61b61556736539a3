hpctrace_folder(USES trace/model LINKS PkgConfig::libdw PkgConfig::zstd)
