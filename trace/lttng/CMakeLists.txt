hpctrace_folder(USES trace/symbols LINKS PkgConfig::babeltrace2)
