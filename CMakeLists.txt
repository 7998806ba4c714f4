cmake_minimum_required(VERSION 3.25)
project(windrow VERSION 0.1.0 LANGUAGES C CXX)

option(WINDROW_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# A program loads only the libraries that it calls, which keeps a search quick to start.
add_link_options(-Wl,--as-needed)
include_directories(src)

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# A module includes only those above it.
windrow_module(base fmt::fmt ICU::uc PkgConfig::xxhash)
windrow_module(model base)
windrow_module(text model PkgConfig::uchardet simdjson::simdjson)
windrow_module(identify text tomlplusplus::tomlplusplus)
windrow_module(formats identify PkgConfig::gmime PkgConfig::archive PkgConfig::magic ZLIB::ZLIB)
windrow_embed(identify types)

if(WINDROW_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
