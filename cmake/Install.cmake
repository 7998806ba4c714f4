# The programs find each other, and lib/windrow, by their own place. So the layout is fixed, and the prefix can move.
block()
    get_directory_property(targets BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type MATCHES "^(EXECUTABLE|MODULE_LIBRARY)$")
            install(TARGETS ${target} RUNTIME DESTINATION bin LIBRARY DESTINATION lib/windrow)
        endif()
    endforeach()
endblock()

# These lie as in the checkout, so the manual's paths and links hold in both.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/windrow)
install(DIRECTORY docs jobs sample slurm DESTINATION share/windrow)
install(FILES config/defaults.toml DESTINATION share/windrow/config)
install(FILES packaging/copyright DESTINATION share/doc/windrow)
install(FILES packaging/modulefile.tcl DESTINATION share/modulefiles/windrow RENAME ${PROJECT_VERSION})

file(GLOB man_sources CONFIGURE_DEPENDS man/*)
add_custom_command(OUTPUT man/man1/windrow.1
                   COMMAND "${CMAKE_COMMAND}" -D "windrow=$<TARGET_FILE:windrow>" -D "output=${PROJECT_BINARY_DIR}/man"
                           -P "${CMAKE_CURRENT_LIST_DIR}/WriteManPages.cmake"
                   DEPENDS windrow config/defaults.toml cmake/WriteManPages.cmake ${man_sources} VERBATIM)
add_custom_target(man-pages ALL DEPENDS man/man1/windrow.1)
install(DIRECTORY "${PROJECT_BINARY_DIR}/man" DESTINATION share)
