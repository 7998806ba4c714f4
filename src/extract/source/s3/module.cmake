windrow_part_option(s3 "Read and write S3" lib/windrow/windrow-curl.so)
if(NOT WINDROW_WITH_S3)
    return()
endif()
# This is the oldest curl that has been tried. Before 7.83, it lacks curl_easy_nextheader.
find_package(CURL 7.88 QUIET)
if(NOT CURL_FOUND)
    windrow_part_lacks(s3 "libcurl>=7.88")
    return()
endif()

# libcurl brings thirty libraries, so only a process that meets an s3:// URL loads it.
add_library(windrow-curl MODULE "${CMAKE_CURRENT_LIST_DIR}/curl/transport.cpp")
target_link_libraries(windrow-curl PRIVATE CURL::libcurl Threads::Threads)
set_target_properties(windrow-curl PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windrow")
foreach(program windrow windrow-serve windrow-worker)
    add_dependencies(${program} windrow-curl)
endforeach()
