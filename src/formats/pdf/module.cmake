# MuPDF's pkg-config file is missing or wrong in most distributions.
find_path(MUPDF_INCLUDE_DIR mupdf/pdf.h)
find_library(MUPDF_LIBRARY mupdf)

# Debian 12 has only an archive, which does not name the libraries that it needs.
set(mupdf_archives "")
set(mupdf_needs "")
if(MUPDF_LIBRARY MATCHES "\\.a$")
    find_library(MUPDF_THIRD_LIBRARY mupdf-third)
    set(mupdf_archives "${MUPDF_THIRD_LIBRARY}")
    set(mupdf_needs freetype2 gumbo harfbuzz jbig2dec libjpeg libopenjp2 mujs zlib)
endif()

windrow_format_module(pdf libxml-2.0 ${mupdf_needs})
if(TARGET windrow-pdf)
    if(NOT MUPDF_INCLUDE_DIR OR NOT MUPDF_LIBRARY OR mupdf_archives MATCHES "NOTFOUND$")
        windrow_part_lacks(pdf "mupdf>=1.21")
        return()
    endif()
    target_sources(windrow-pdf PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/images/xmp.cpp")
    add_library(mupdf UNKNOWN IMPORTED GLOBAL)
    set_target_properties(mupdf PROPERTIES IMPORTED_LOCATION "${MUPDF_LIBRARY}")
    target_include_directories(mupdf INTERFACE "${MUPDF_INCLUDE_DIR}")
    target_link_libraries(mupdf INTERFACE ${mupdf_archives} PkgConfig::pdf_libraries)
    target_link_libraries(windrow-pdf PRIVATE mupdf ICU::uc)
    # Hidden, the archive's functions call each other directly, and those that nothing calls are left out.
    target_link_options(windrow-pdf PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed)
    # Another release may read a page differently, so a job must not resume across the change.
    file(STRINGS "${MUPDF_INCLUDE_DIR}/mupdf/fitz/version.h" line REGEX "define FZ_VERSION \"")
    string(REGEX MATCH "[0-9.]+" version "${line}")
    set(mupdf_VERSION "${version}" CACHE INTERNAL "")
endif()
