# The target check-odr fails if two files define one type differently, which C++ forbids and a plain link does not
# notice. GCC finds such types only when it merges objects for link-time optimisation. So each object also holds
# GCC's intermediate code, which the programs' own links ignore.
option(WINDROW_CHECK_ODR "Add the target check-odr; needs GCC" OFF)
if(WINDROW_CHECK_ODR)
    add_compile_options(-flto -ffat-lto-objects)
    add_link_options(-fno-lto)
endif()

# Call it after all targets of the product exist.
function(windrow_check_odr)
    if(NOT WINDROW_CHECK_ODR)
        return()
    endif()
    get_directory_property(targets BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
            # The file gate and the read guard each stand in for `open`, but never in one process.
            list(APPEND objects "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,/file_gate[.]cpp>")
            list(APPEND compiled ${target})
        endif()
    endforeach()
    # The programs each have a main, and the format modules each a list of formats.
    add_custom_target(check-odr "${CMAKE_CXX_COMPILER}" -flto -Wodr -Werror=odr -r -flinker-output=rel -o all.o
                      -Wl,--allow-multiple-definition ${objects} COMMAND_EXPAND_LISTS VERBATIM)
    add_dependencies(check-odr ${compiled})
endfunction()
