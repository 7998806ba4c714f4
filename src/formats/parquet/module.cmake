# Snappy's own build installs no pkg-config file.
find_path(SNAPPY_INCLUDE_DIR snappy-c.h)
find_library(SNAPPY_LIBRARY snappy)

windrow_format_module(parquet libzstd liblz4 libbrotlidec zlib)
if(TARGET windrow-parquet)
    if(NOT SNAPPY_INCLUDE_DIR OR NOT SNAPPY_LIBRARY)
        windrow_part_lacks(parquet snappy)
        return()
    endif()
    target_include_directories(windrow-parquet SYSTEM PRIVATE "${SNAPPY_INCLUDE_DIR}")
    target_link_libraries(windrow-parquet PRIVATE "${SNAPPY_LIBRARY}")
endif()
