windrow_family(ole libgsf-1)
if(TARGET windrow-ole)
    target_link_libraries(windrow-ole PRIVATE OpenSSL::Crypto ZLIB::ZLIB)
    # So that xls and xlsx write their numbers alike.
    target_sources(windrow-ole PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/packages/numbers.cpp")
endif()
