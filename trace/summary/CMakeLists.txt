hpctrace_folder(USES collector/summary trace/ctf trace/matching trace/raw)
