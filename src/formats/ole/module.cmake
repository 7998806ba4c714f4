windrow_format_module(ole libgsf-1)
if(TARGET windrow-ole)
    target_link_libraries(windrow-ole PRIVATE OpenSSL::Crypto ZLIB::ZLIB)
endif()
