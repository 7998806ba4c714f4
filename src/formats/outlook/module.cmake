windrow_format_module(outlook libpff libbfio libgsf-1 zlib)
if(TARGET windrow-outlook)
    # A library, so that the tests get it too.
    add_library(outlook-storage OBJECT "${PROJECT_SOURCE_DIR}/src/formats/ole/storage.cpp")
    target_link_libraries(outlook-storage PRIVATE fmt::fmt PkgConfig::outlook_libraries)
    set_target_properties(outlook-storage PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_link_libraries(windrow-outlook PRIVATE outlook-storage)
endif()
