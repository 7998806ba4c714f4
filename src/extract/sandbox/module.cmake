# The library that is preloaded into parsers and into the programs that they run.
add_library(windrow-read-guard MODULE "${CMAKE_CURRENT_LIST_DIR}/guard/read_guard.cpp")
# Without these, every such program would also load the C++ library.
target_compile_options(windrow-read-guard PRIVATE -fno-exceptions -fno-threadsafe-statics)
target_link_libraries(windrow-read-guard PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(windrow-read-guard PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windrow")
add_dependencies(windrow-parser windrow-read-guard)
