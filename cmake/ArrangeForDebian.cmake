# CPack runs this on the files that it has installed, before it packs them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

# A module could only put /usr/bin on the path.
file(REMOVE_RECURSE "${share}/modulefiles")

file(COPY_FILE "${share}/windrow/CHANGELOG.md" "${share}/doc/windrow/changelog")
file(GLOB pages "${share}/man/man*/*")
execute_process(COMMAND gzip --best --no-name ${pages} "${share}/doc/windrow/changelog" COMMAND_ERROR_IS_FATAL ANY)

# The libraries that may be linked statically.
foreach(package libboost1.74-dev libhdf5-dev libmupdf-dev libprotozero-dev libssl-dev libtomlplusplus-dev
                libuchardet-dev libxxhash-dev libzstd-dev)
    if(EXISTS "/usr/share/doc/${package}/copyright")
        file(COPY_FILE "/usr/share/doc/${package}/copyright" "${share}/doc/windrow/copyright.${package}")
    endif()
endforeach()

# New folders have followed the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
