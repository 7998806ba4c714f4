find_package(GTest REQUIRED)

# windrow_tests(FOLDER LIBRARY...): one GoogleTest program from the sources in tests/FOLDER.
function(windrow_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    add_executable(${folder}-tests ${sources})
    target_link_libraries(${folder}-tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
    # Tests build much faster without the optimiser.
    target_compile_options(${folder}-tests PRIVATE -O0)
    set_target_properties(${folder}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_test(NAME ${folder} COMMAND ${folder}-tests --gtest_brief=1)
endfunction()

pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
windrow_tests(formats formats PkgConfig::gumbo)
windrow_tests(unit extract merge query Threads::Threads)

add_executable(faulty-parser system/faulty_parser.cpp)
target_link_libraries(faulty-parser PRIVATE formats parser)
set_target_properties(faulty-parser PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
