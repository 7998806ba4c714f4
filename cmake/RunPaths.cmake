# Each program records the folders of its libraries, so it finds a cluster's own MPI and HDF5 with no module loaded.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Modules often name their folders in LIBRARY_PATH. CMake would take those for the system's own, and record none.
cmake_path(CONVERT "$ENV{LIBRARY_PATH}" TO_CMAKE_PATH_LIST module_folders NORMALIZE)
list(TRANSFORM module_folders REPLACE "/$" "")
set(WINDROW_LIBRARY_PATH "${module_folders}" CACHE STRING "LIBRARY_PATH when the compiler was first examined")
mark_as_advanced(WINDROW_LIBRARY_PATH)
list(REMOVE_ITEM CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES ${WINDROW_LIBRARY_PATH})

# build/ is laid out as an installation is. Without this, CMake would pad its programs' paths with empty entries,
# and they would load libraries from the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
