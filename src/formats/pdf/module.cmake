# Poppler's wrappers hide XFA forms, layers and damage, and would load GLib's graphics. Its own interface, used
# here, changes from release to release.
windrow_format_module(pdf poppler=22.12.0 libxml-2.0)
if(TARGET windrow-pdf)
    target_sources(windrow-pdf PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/images/xmp.cpp")
endif()
