windrow_format_module(thumbnails lept poppler=22.12.0 libgsf-1)
if(TARGET windrow-thumbnails)
    set(formats "${PROJECT_SOURCE_DIR}/src/formats")
    target_sources(windrow-thumbnails PRIVATE "${formats}/pdf/document.cpp" "${formats}/pdf/salvage.cpp"
                   "${formats}/ole/storage.cpp")
endif()
