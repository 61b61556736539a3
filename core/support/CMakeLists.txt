hpctrace_folder(LINKS fmt::fmt-header-only)
