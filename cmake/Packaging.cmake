# What is installed beside the programs and libraries, and the Debian package.
configure_file(share/hpctrace.xml ${PROJECT_BINARY_DIR}/share/hpctrace/hpctrace.xml COPYONLY)
install(FILES share/hpctrace.xml DESTINATION share/hpctrace)
foreach(module hpctrace hpctrace-summary)
  configure_file(share/modulefiles/${module} ${PROJECT_BINARY_DIR}/share/modulefiles/${module} COPYONLY)
endforeach()
install(DIRECTORY share/modulefiles DESTINATION share)
install(FILES share/completion.bash DESTINATION share/bash-completion/completions RENAME hpctrace)
install(FILES README.md DESTINATION share/doc/hpctrace)
install(DIRECTORY docs examples DESTINATION share/doc/hpctrace)

set(page ${PROJECT_BINARY_DIR}/share/man/man1/hpctrace.1)
set(script ${CMAKE_CURRENT_LIST_DIR}/WriteManualPage.cmake)
set(template ${PROJECT_SOURCE_DIR}/share/hpctrace.1.in)
add_custom_command(OUTPUT ${page} DEPENDS hpctrace ${script} ${template} VERBATIM
  COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:hpctrace> -Dversion=${PROJECT_VERSION} -Dtemplate=${template}
    -Doutput=${page} -P ${script}
  COMMAND ${CMAKE_COMMAND} -E touch ${page})
add_custom_target(manual_page ALL DEPENDS ${page})
install(FILES ${page} DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hpctrace developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib/hpctrace)
set(CPACK_DEBIAN_PACKAGE_DEPENDS lttng-tools)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdebuginfod1)
# Debian's versions of libomp conflict with each other, so it must not displace the user's.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libomp5-19, babeltrace2")
include(CPack)
