hpctrace_folder(USES core/ring LINKS fmt::fmt-header-only)
