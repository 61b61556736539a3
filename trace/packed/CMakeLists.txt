hpctrace_folder(USES trace/ctf trace/matching LINKS PkgConfig::zstd)
