windrow_format_module(olm libxml-2.0 zlib)
if(TARGET windrow-olm)
    # Its records become MAPI items, which are converted as those of a PST are.
    foreach(name outlook/addresses outlook/cards outlook/compressed_rtf outlook/headers outlook/item outlook/mapi
                 outlook/mime_writer outlook/other_fields packages/xml_reader)
        target_sources(windrow-olm PRIVATE "${PROJECT_SOURCE_DIR}/src/formats/${name}.cpp")
    endforeach()
endif()
