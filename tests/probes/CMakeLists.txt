set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(cluster-probe cluster_probe.cpp)
target_link_libraries(cluster-probe PRIVATE pipeline)

add_executable(collectives-probe collectives_probe.cpp)
target_link_libraries(collectives-probe PRIVATE pipeline)

add_executable(write-store write_store.cpp)
target_link_libraries(write-store PRIVATE base ZLIB::ZLIB)

add_executable(floor floor.cpp)
target_link_libraries(floor PRIVATE extract)

pkg_check_modules(fuse REQUIRED IMPORTED_TARGET fuse3>=3.12)
add_executable(faulty-fs faulty_fs.cpp)
target_link_libraries(faulty-fs PRIVATE PkgConfig::fuse Threads::Threads)

add_executable(library-probe library_probe.cpp)
target_link_libraries(library-probe PRIVATE library Threads::Threads)
set_target_properties(library-probe PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

add_executable(search-timer search_timer.cpp)
target_link_libraries(search-timer PRIVATE library)
set_target_properties(search-timer PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

add_executable(pages-probe pages_probe.cpp)
target_link_libraries(pages-probe PRIVATE extract)
# It must lie beside the parser, which it starts.
set_target_properties(pages-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
