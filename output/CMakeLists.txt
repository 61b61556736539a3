add_subdirectory(text)
add_subdirectory(json)
add_subdirectory(export)
add_subdirectory(html)
