# libcurl brings thirty libraries, so only a process that meets an s3:// URL loads it.
add_library(windrow-curl MODULE "${CMAKE_CURRENT_LIST_DIR}/curl/transport.cpp")
target_link_libraries(windrow-curl PRIVATE CURL::libcurl Threads::Threads)
set_target_properties(windrow-curl PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windrow")
foreach(program windrow windrow-serve windrow-worker)
    add_dependencies(${program} windrow-curl)
endforeach()
