windrow_format_module(chats)
if(TARGET windrow-chats)
    target_link_libraries(windrow-chats PRIVATE simdjson::simdjson PkgConfig::isal)
endif()
