find_package(GTest REQUIRED)
add_custom_target(unit-tests)

# windrow_tests(FOLDER LIBRARY...): one GoogleTest program from the sources in tests/FOLDER.
function(windrow_tests folder)
    cmake_path(GET folder FILENAME name)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    add_executable(${name}-tests ${sources})
    target_link_libraries(${name}-tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
    # Tests build much faster without the optimiser.
    target_compile_options(${name}-tests PRIVATE -O0)
    set_target_properties(${name}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_dependencies(unit-tests ${name}-tests)
    add_test(NAME ${name} COMMAND ${name}-tests --gtest_brief=1)
endfunction()

pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
windrow_tests(formats/builtin formats PkgConfig::gumbo)
windrow_host_formats(builtin-tests)
target_include_directories(builtin-tests PRIVATE formats)

# A format module's tests are in the folder of tests/formats with its name.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/formats" formats/*)
foreach(module IN LISTS folders)
    if(TARGET windrow-${module} AND (TARGET windrow-msg OR NOT module STREQUAL "outlook"))
        windrow_tests(formats/${module} formats $<TARGET_PROPERTY:windrow-${module},LINK_LIBRARIES>)
        windrow_host_formats(${module}-tests)
        target_include_directories(${module}-tests PRIVATE formats)
        add_dependencies(${module}-tests windrow-${module})
    endif()
endforeach()

if(TARGET parquet-tests)
    target_compile_definitions(parquet-tests PRIVATE
                               PARQUET_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/formats/parquet/samples.tar.xz")
endif()

# One program tests both readers of MAPI items.
if(TARGET outlook-tests)
    target_link_libraries(outlook-tests PRIVATE msg-storage PkgConfig::msg_libraries)
    add_dependencies(outlook-tests windrow-msg)
endif()

# Files that are encoded as text have a type of the mime module.
if(TARGET windrow-mime)
    add_dependencies(builtin-tests windrow-mime)
endif()

if(TARGET ocr-network)
    windrow_tests(formats/ocr/network ocr-network PkgConfig::ocr_libraries base)
    set_tests_properties(network PROPERTIES ENVIRONMENT OMP_THREAD_LIMIT=1)
    # If the module failed to stand in, OCR would only be slower.
    add_test(NAME network-in-module COMMAND ocr-tests --gtest_filter=Ocr.ReadsEachEncoding)
    set_tests_properties(network-in-module PROPERTIES ENVIRONMENT LD_DEBUG=bindings PASS_REGULAR_EXPRESSION
                         "libtesseract[^ ]* .0. to [^\n]*windrow-ocr.so [^\n]*Series7Forward")
endif()

add_library(test-support STATIC support/test_index.cpp)
target_include_directories(test-support PUBLIC support)
target_link_libraries(test-support PUBLIC extract index-writer)
target_compile_options(test-support PRIVATE -O0)
foreach(folder base analysis index)
    windrow_tests(${folder} test-support)
endforeach()
windrow_tests(search search test-support)
windrow_tests(pipeline pipeline test-support)

add_subdirectory(probes)

add_executable(faulty-parser system/faulty_parser.cpp)
target_link_libraries(faulty-parser PRIVATE formats extract-sandbox)
windrow_host_formats(faulty-parser)
set_target_properties(faulty-parser PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# scripts/fuzz links it. Other builds only compile it, so that it cannot go stale.
if(CMAKE_BUILD_TYPE STREQUAL "Fuzz")
    add_executable(format-fuzzer fuzz/format_fuzzer.cpp)
    target_link_options(format-fuzzer PRIVATE -fsanitize=fuzzer)
    set_target_properties(format-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    windrow_host_formats(format-fuzzer)
    add_dependencies(format-fuzzer format-modules)
else()
    add_library(format-fuzzer OBJECT fuzz/format_fuzzer.cpp)
endif()
target_link_libraries(format-fuzzer PRIVATE formats)

windrow_precompile()
