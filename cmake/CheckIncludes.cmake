# Fails if a file below `source` includes a header of a component that its own does not use.
# It runs in the build folder, where windrow_check_includes has written the table of components.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_BINARY_DIR}/components.cmake")

# A folder that no component names belongs to its parent's.
function(find_component path result)
    while(path AND NOT DEFINED component_of_${path})
        cmake_path(GET path PARENT_PATH path)
    endwhile()
    set(${result} "${component_of_${path}}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE "${source}" "${source}/*.h" "${source}/*.cpp")
foreach(file IN LISTS files)
    find_component("${file}" own)
    file(STRINGS "${source}/${file}" headers REGEX "^#include \".*\\.h\"")
    list(TRANSFORM headers REPLACE "^#include \"(.*)\".*" "\\1")
    foreach(header IN LISTS headers)
        find_component("${header}" other)
        if(NOT other IN_LIST may_include_${own})
            message(SEND_ERROR "src/${file} includes ${header}, but the component ${own} does not use ${other}")
        endif()
    endforeach()
endforeach()
