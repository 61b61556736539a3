hpctrace_folder(USES output/common output/steps)
