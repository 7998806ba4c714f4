# A part is what a build can leave out: S3, the server, SRU, or a format module. Only its option leaves it out, so
# that nobody gets less than they expect because a library was missing.

# windrow_part_option(NAME DESCRIPTION [FILE]): the option WINDROW_WITH_<NAME>. The programs tell by FILE whether the
# part is there, so a part that is off loses the file that an earlier build left.
function(windrow_part_option name description)
    string(TOUPPER "WINDROW_WITH_${name}" wanted)
    option(${wanted} "${description}" ON)
    if(ARGN AND NOT ${wanted})
        file(REMOVE "${PROJECT_BINARY_DIR}/${ARGN}")
    endif()
endfunction()

# windrow_part_lacks(NAME LIBRARY...): fails the configuration, which goes on so as to name all that is missing.
function(windrow_part_lacks name)
    string(TOUPPER "WINDROW_WITH_${name}" wanted)
    list(JOIN ARGN ", " libraries)
    message(SEND_ERROR "The part ${name} needs what was not found: ${libraries}. "
                       "Install that, or leave the part out with -D${wanted}=OFF.")
endfunction()

# windrow_find_for_part(NAME PREFIX PKG_CONFIG_NAME...): the libraries as PkgConfig::PREFIX, if all are there.
function(windrow_find_for_part name prefix)
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${ARGN})
    if(TARGET PkgConfig::${prefix})
        return()
    endif()
    set(missing "")
    foreach(library IN LISTS ARGN)
        string(REPLACE ">=" " >= " wanted "${library}")
        execute_process(COMMAND "${PKG_CONFIG_EXECUTABLE}" --exists "${wanted}" RESULT_VARIABLE is_missing)
        if(is_missing)
            list(APPEND missing "${library}")
        endif()
    endforeach()
    windrow_part_lacks(${name} ${missing})
endfunction()
