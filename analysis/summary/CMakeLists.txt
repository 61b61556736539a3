hpctrace_folder(USES analysis/report trace/summary)
