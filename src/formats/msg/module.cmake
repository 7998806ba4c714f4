windrow_format_module(msg libgsf-1 zlib gmime-3.0)
if(TARGET windrow-msg)
    # A library, so that the tests get it too.
    add_library(msg-storage OBJECT "${PROJECT_SOURCE_DIR}/src/formats/ole/storage.cpp")
    target_link_libraries(msg-storage PRIVATE fmt::fmt PkgConfig::msg_libraries)
    set_target_properties(msg-storage PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_link_libraries(windrow-msg PRIVATE msg-storage)
    # What converts MAPI items is shared with the reader of PST, and does not use libpff.
    foreach(name addresses cards compressed_rtf headers item mapi mime_writer other_fields)
        target_sources(windrow-msg PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/outlook/${name}.cpp")
    endforeach()
endif()
