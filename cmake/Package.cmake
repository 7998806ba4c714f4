# The Debian package that `cpack` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION text)
set(CPACK_PACKAGE_CONTACT "Windrow's maintainers" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Windrow indexes mailboxes, Office documents, PDF, scans, archives and disk
images under MPI, on one core or many nodes. It builds a Xapian full-text
index and an index of email addresses, and searches, exports and serves them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/ArrangeForDebian.cmake")

# dpkg-shlibdeps finds the libraries. Programs and data are what the lists of packages name besides the -dev ones.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
block(PROPAGATE CPACK_DEBIAN_PACKAGE_DEPENDS)
    set(needed openmpi-bin)
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS src/packages.txt)
    foreach(listing IN LISTS lists)
        if(listing MATCHES "/src/formats/([^/]+)/packages.txt$")
            if(NOT TARGET windrow-${CMAKE_MATCH_1})
                continue()
            endif()
        endif()
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${listing}")
        file(STRINGS "${listing}" packages)
        list(APPEND needed ${packages})
    endforeach()
    list(FILTER needed EXCLUDE REGEX "-dev$")
    list(REMOVE_DUPLICATES needed)
    list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endblock()
# For libwindrow: it lets other packages depend on the library, and runs ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, xapian-tools")

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
