windrow_format_module(pages gmime-3.0 lept libcrypto libjpeg libseccomp libtiff-4 libwebpdemux stb)
if(TARGET windrow-pages)
    find_path(LIBREOFFICEKIT_INCLUDE_DIR LibreOfficeKit/LibreOfficeKitInit.h)
    if(NOT LIBREOFFICEKIT_INCLUDE_DIR)
        windrow_part_lacks(pages "LibreOfficeKit's headers")
        return()
    elseif(DEFINED WINDROW_WITH_PDF AND NOT WINDROW_WITH_PDF)
        windrow_part_lacks(pages "the part pdf")
        return()
    endif()
    foreach(name ocr/decoders ocr/pixels pdf/document pdf/input_stream pdf/mupdf pdf/objects)
        target_sources(windrow-pages PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/${name}.cpp")
    endforeach()
    # The module of PDF finds MuPDF.
    target_link_libraries(windrow-pages PRIVATE mupdf)
    target_link_options(windrow-pages PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--as-needed)

    # It loads LibreOffice at run time, and exports its own clock to it.
    add_executable(windrow-office "${CMAKE_CURRENT_LIST_DIR}/office/main.cpp" "${CMAKE_CURRENT_LIST_DIR}/office/clock.cpp"
                   "${CMAKE_CURRENT_LIST_DIR}/office/profile.cpp" "${CMAKE_CURRENT_LIST_DIR}/confinement.cpp")
    target_include_directories(windrow-office SYSTEM PRIVATE "${LIBREOFFICEKIT_INCLUDE_DIR}")
    target_link_libraries(windrow-office PRIVATE base PkgConfig::pages_libraries ${CMAKE_DL_LIBS})
    add_dependencies(windrow-pages windrow-office)
endif()
