include(WebPage.cmake)

hpctrace_folder(USES output/common output/slices output/steps LINKS nlohmann_json::nlohmann_json)
hpctrace_web_page(hpctrace_output_html web/page.html web/main.js web/report.css)
