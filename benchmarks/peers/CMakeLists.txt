# Builds on its own, as benchmarks/run does, or as a subdirectory of Windrow's build, for linting.
cmake_minimum_required(VERSION 3.25)
project(windrow_benchmark_peers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(peer_sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(peer_xapian REQUIRED IMPORTED_TARGET xapian-core)

add_executable(fts5-peer driver.cpp fts5_peer.cpp)
target_link_libraries(fts5-peer PRIVATE PkgConfig::peer_sqlite)

add_executable(xapian-peer driver.cpp xapian_peer.cpp)
target_link_libraries(xapian-peer PRIVATE PkgConfig::peer_xapian)

pkg_check_modules(peer_xml REQUIRED IMPORTED_TARGET libxml-2.0)
add_executable(medline-peer medline_peer.cpp)
target_link_libraries(medline-peer PRIVATE PkgConfig::peer_xapian PkgConfig::peer_xml)

add_executable(xapian-search xapian_search.cpp)
target_link_libraries(xapian-search PRIVATE PkgConfig::peer_xapian)
