windrow_format_module(thumbnails lept libgsf-1)
if(TARGET windrow-thumbnails)
    target_sources(windrow-thumbnails PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/ole/storage.cpp")
endif()
