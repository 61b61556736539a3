hpctrace_folder(USES collector/sinks LINKS PkgConfig::zstd)
