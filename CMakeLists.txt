cmake_minimum_required(VERSION 3.25)
project(windrow VERSION 0.5.0 DESCRIPTION "batch indexer for large collections of mixed files" LANGUAGES C CXX)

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
# Macros such as OPENSSL_free pass on __FILE__, and what is installed should not name the builder's folders.
add_compile_options("-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" "-fmacro-prefix-map=${PROJECT_BINARY_DIR}/=")
# A program loads only the libraries that it calls, which keeps a search quick to start.
add_link_options(-Wl,--as-needed)
include_directories(src)

include(cmake/Dependencies.cmake)
include(cmake/CheckOdr.cmake)
include(cmake/Precompile.cmake)
include(cmake/Parts.cmake)
include(cmake/Components.cmake)
include(cmake/QuickStart.cmake)
include(cmake/RunPaths.cmake)

# The components, from the bottom up. A folder has several where a program needs only a part of it.
windrow_component(base FOLDERS base USES fmt::fmt ICU::uc quick::xxhash PkgConfig::rapidjson "${cctz_library}")
windrow_component(model FOLDERS model USES base)
windrow_component(analysis-text FOLDERS analysis/words analysis/addresses analysis/records USES model)
windrow_component(analysis FOLDERS analysis/keys analysis/entities analysis/similarity
                  USES analysis-text PkgConfig::xapian quick::crypto)
windrow_component(analysis-clusters FOLDERS analysis/clusters USES base PRIVATE Eigen3::Eigen)
windrow_component(index FOLDERS index/format index/format2 index/sort index/postings index/read index/tags index/verify
                  USES analysis quick::zstd Threads::Threads)
windrow_component(index-writer FOLDERS index/write index/write/* USES index PRIVATE ${hdf5_library})
windrow_component(search FOLDERS search search/* USES index)
windrow_component(extract-identify FOLDERS extract/annotator extract/charset extract/identify
                  USES analysis-text quick::uchardet simdjson::simdjson ${toml_library} ZLIB::ZLIB)
windrow_component(extract-sandbox FOLDERS extract/sandbox USES model)
windrow_component(extract FOLDERS extract/digest extract/source extract/source/s3 extract/walk extract/fetch
                  extract/pages extract/production
                  USES extract-identify extract-sandbox index quick::expat ZLIB::ZLIB)
windrow_component(index-remote FOLDERS index/remote USES extract)
windrow_component(formats FOLDERS formats/sdk formats/builtin formats/builtin/*
                  USES extract-identify PkgConfig::gmime PkgConfig::archive PkgConfig::isal PkgConfig::magic ZLIB::ZLIB)
windrow_component(pipeline-config FOLDERS pipeline/config USES index-remote search)
windrow_component(pipeline FOLDERS pipeline/mpi pipeline/schedule pipeline/recovery pipeline/natives pipeline/status
                  pipeline/phases pipeline/mining USES pipeline-config index-writer analysis-clusters PRIVATE MPI::MPI_CXX)
windrow_component(review FOLDERS review review/export review/tags USES pipeline-config)
windrow_component(production FOLDERS review/production USES review pipeline)
windrow_component(apps-common FOLDERS apps/common USES pipeline-config quick::program_options)
windrow_component(web FOLDERS apps/serve/web USES search)
windrow_embed(extract-identify types)
windrow_embed(extract-identify extensions)
windrow_embed(pipeline-config defaults)
target_compile_definitions(apps-common PUBLIC WINDROW_VERSION="${PROJECT_VERSION}")
set_property(SOURCE src/apps/common/launch.cpp APPEND PROPERTY COMPILE_DEFINITIONS WINDROW_MPIEXEC="${mpiexec}")

windrow_program(windrow windrow apps-common review web index-writer)
set_target_properties(windrow PROPERTIES WINDROW_STATIC ON)
# Most symbols that the loader looks for are libstdc++'s, and it tries the libraries in this order.
target_link_options(windrow PRIVATE $<$<CXX_COMPILER_ID:GNU>:LINKER:--no-as-needed,-lstdc++,--as-needed>
                    LINKER:--gc-sections,-O1)
windrow_program(windrow-worker worker production)
windrow_program(windrow-parser parser formats extract-sandbox)
windrow_program(windrow-known known search extract-identify PkgConfig::sqlite)
windrow_host_formats(windrow-parser)
include(cmake/Library.cmake)

add_custom_target(format-modules)
windrow_note_component(format-modules "${PROJECT_SOURCE_DIR}/src/formats/*" formats)
# Each format module describes itself, as does a folder that builds more than a component.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS src/module.cmake)
foreach(part IN LISTS parts)
    include("${part}")
endforeach()

windrow_list_versions(pipeline)
windrow_check_includes()
windrow_check_odr()
windrow_precompile()

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(WINDROW_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
