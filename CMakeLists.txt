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
# GCC 12 raises false -Wrestrict alarms inside std::string.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# A program loads only the libraries that it calls, which keeps a search quick to start.
add_link_options(-Wl,--as-needed)
include_directories(src)

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# A module includes only those above it, as docs/architecture.md lists them.
windrow_module(base fmt::fmt ICU::uc PkgConfig::xxhash PkgConfig::rapidjson)
windrow_module(model base)
windrow_module(text model PkgConfig::uchardet simdjson::simdjson)
windrow_module(identify text tomlplusplus::tomlplusplus)
windrow_module(parser model)
windrow_module(formats identify PkgConfig::gmime PkgConfig::archive PkgConfig::magic ZLIB::ZLIB)
windrow_module(extract identify parser OpenSSL::Crypto)
windrow_module(sort base)
windrow_module(glass base)
windrow_module(store model sort PkgConfig::xapian PkgConfig::zstd)
windrow_module(hdf5 store HDF5::HDF5)
windrow_module(invert text glass hdf5)
windrow_module(merge invert)
windrow_module(cluster base MPI::MPI_CXX Threads::Threads)
windrow_module(query store text)
windrow_module(job cluster extract merge query)
windrow_module(verify invert)
windrow_module(cli query verify Boost::program_options tomlplusplus::tomlplusplus)
windrow_embed(identify types)
windrow_embed(cli defaults)
target_compile_definitions(cli PUBLIC WINDROW_VERSION="${PROJECT_VERSION}" WINDROW_MPIEXEC="${MPIEXEC_EXECUTABLE}")

windrow_program(windrow cli)
windrow_program(windrow-parser formats parser)
windrow_program(windrow-worker job)
windrow_host_formats(windrow-parser)

add_custom_target(families)
# A module or family with libraries of its own describes itself.
file(GLOB parts CONFIGURE_DEPENDS src/*/module.cmake src/formats/*/family.cmake)
foreach(part IN LISTS parts)
    include("${part}")
endforeach()

windrow_list_versions(job)

if(WINDROW_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
