# libwindrow: the API of include/windrow. It is linked from the same objects as the programs, which do not load it.
foreach(component base model analysis-text analysis index search)
    set_target_properties(${component} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # Without interposition, the compiler inlines and calls as it does in a program.
    target_compile_options(${component} PRIVATE -fno-semantic-interposition -ffunction-sections -fdata-sections)
endforeach()

block()
    file(GLOB sources CONFIGURE_DEPENDS src/apps/library/*.cpp)
    file(GLOB headers CONFIGURE_DEPENDS include/windrow/*.h)
    set(exports "${PROJECT_SOURCE_DIR}/src/apps/library/exports.map")
    windrow_note_component(library "${sources}" search)
    add_library(library SHARED ${sources})
    target_sources(library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
    target_compile_features(library PUBLIC cxx_std_20)
    target_link_libraries(library PRIVATE search)
    target_link_options(library PRIVATE "LINKER:--version-script=${exports},--gc-sections,--no-undefined")
    # Until 1.0, each minor version may change the interface.
    set_target_properties(library PROPERTIES OUTPUT_NAME windrow EXPORT_NAME windrow LINK_DEPENDS "${exports}"
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endblock()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(windrowConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS library EXPORT windrow LIBRARY DESTINATION lib FILE_SET HEADERS DESTINATION include
        INCLUDES DESTINATION include)
install(EXPORT windrow NAMESPACE windrow:: FILE windrowConfig.cmake DESTINATION lib/cmake/windrow)
install(FILES "${PROJECT_BINARY_DIR}/windrowConfigVersion.cmake" DESTINATION lib/cmake/windrow)
