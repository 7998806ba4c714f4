windrow_format_module(vintage librevenge-0.0 librevenge-stream-0.0 libmwaw-0.3 libstaroffice-0.0 libe-book-0.1
                      libcdr-0.1 libqxp-0.0 libwpg-0.3)
if(TARGET windrow-vintage)
    target_sources(windrow-vintage PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/revenge/collector.cpp")
endif()
