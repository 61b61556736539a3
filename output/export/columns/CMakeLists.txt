hpctrace_folder(USES output/export LINKS nlohmann_json::nlohmann_json)
