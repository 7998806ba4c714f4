# Loading shared libraries is most of a search's time, and much of a small job's. So some are linked statically,
# where the system has archives of them.
option(WINDROW_QUICK_START "Link some libraries statically, for a quicker start" ON)
include(CheckCXXSourceCompiles)

function(windrow_find_archive variable shared)
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${shared}")
    if(NOT WINDROW_QUICK_START OR NOT EXISTS "${archive}")
        set(archive "${shared}")
    endif()
    set(${variable} "${archive}" PARENT_SCOPE)
endfunction()

# windrow_library(NAME TARGET FILE): quick::NAME has the headers of TARGET. It links FILE, or the archive
# beside that for a program with the property WINDROW_STATIC. Any other program's libraries may need the shared form.
function(windrow_library name target shared)
    windrow_find_archive(archive "${shared}")
    add_library(quick::${name} INTERFACE IMPORTED)
    target_include_directories(quick::${name} INTERFACE $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(quick::${name} INTERFACE
                          "$<IF:$<BOOL:$<TARGET_PROPERTY:WINDROW_STATIC>>,${archive},${shared}>")
endfunction()

get_target_property(program_options Boost::program_options LOCATION)
windrow_library(crypto OpenSSL::Crypto "${OPENSSL_CRYPTO_LIBRARY}")
windrow_library(expat EXPAT::EXPAT "${EXPAT_LIBRARY}")
windrow_library(program_options Boost::program_options "${program_options}")
foreach(name uchardet xxhash zstd)
    windrow_library(${name} PkgConfig::${name} "${${name}_LINK_LIBRARIES}")
endforeach()

# toml++ has no archive, but works from its headers alone.
set(toml_library tomlplusplus::tomlplusplus)
if(WINDROW_QUICK_START)
    set(toml_library quick::toml)
    add_library(quick::toml INTERFACE IMPORTED)
    target_include_directories(quick::toml INTERFACE
                               $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

# Debian's shared HDF5 loads libcurl and thirty more libraries, for a driver that Windrow does not use.
set(hdf5_library HDF5::HDF5)
if(HDF5_C_LIBRARY_curl)
    block(PROPAGATE hdf5_library)
        windrow_find_archive(archive "${HDF5_C_LIBRARY_hdf5}")
        list(TRANSFORM HDF5_C_LIBRARIES REPLACE ".*/libhdf5\\.so$" "${archive}")
        list(FILTER HDF5_C_LIBRARIES EXCLUDE REGEX "/lib(curl|crypto)\\.so$")
        set(CMAKE_REQUIRED_LIBRARIES ${HDF5_C_LIBRARIES})
        set(CMAKE_REQUIRED_INCLUDES ${HDF5_C_INCLUDE_DIRS})
        set(CMAKE_REQUIRED_QUIET ON)
        check_cxx_source_compiles("#include <hdf5.h>\nint main() { return H5open(); }" WINDROW_HDF5_ARCHIVE_LINKS)
        if(WINDROW_HDF5_ARCHIVE_LINKS)
            set(hdf5_library quick::hdf5)
            add_library(quick::hdf5 INTERFACE IMPORTED)
            target_include_directories(quick::hdf5 INTERFACE ${HDF5_C_INCLUDE_DIRS})
            target_link_libraries(quick::hdf5 INTERFACE ${HDF5_C_LIBRARIES})
        endif()
    endblock()
endif()
