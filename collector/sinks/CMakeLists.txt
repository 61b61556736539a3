hpctrace_folder(USES collector/relay)
