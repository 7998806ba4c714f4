# Only a job with records has XPaths to check.
windrow_part_option(records "Build the records formats" bin/windrow-xpath)
if(WINDROW_WITH_RECORDS)
    windrow_find_for_part(records pugixml pugixml)
    add_executable(windrow-xpath "${CMAKE_CURRENT_LIST_DIR}/main.cpp")
    target_link_libraries(windrow-xpath PRIVATE PkgConfig::pugixml)
    add_dependencies(windrow windrow-xpath)
endif()
