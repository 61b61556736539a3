hpctrace_folder(USES core/format LINKS PkgConfig::zstd)
