windrow_format_module(video libavformat libavcodec libavutil)
if(TARGET windrow-video)
    target_sources(windrow-video PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/audio/tags.cpp")
endif()
