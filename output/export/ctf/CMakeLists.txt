hpctrace_folder(USES output/export trace/ctf core/job)
