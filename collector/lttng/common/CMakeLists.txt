hpctrace_folder(USES core/job LINKS fmt::fmt)
