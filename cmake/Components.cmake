# windrow_component(NAME FOLDERS PATTERN... USES LIBRARY... [PRIVATE LIBRARY...]): some folders of src/ as a static
# library. Its files may include only its own headers and those of the components that it uses.
function(windrow_component name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FOLDERS;USES;PRIVATE")
    list(TRANSFORM given_FOLDERS REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.[ch]*" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    list(FILTER sources INCLUDE REGEX "\\.(h|cpp)$")
    windrow_note_component(${name} "${sources}" ${given_USES})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${given_USES} PRIVATE ${given_PRIVATE})
endfunction()

# Adds to the table that CheckIncludes.cmake reads: the folders of these files belong to the component, which may
# include the components that it uses and all that those may.
function(windrow_note_component name files)
    set(allowed ${name})
    foreach(used IN LISTS ARGN)
        get_property(inherited GLOBAL PROPERTY WINDROW_MAY_INCLUDE_${used})
        list(APPEND allowed ${inherited})
    endforeach()
    list(REMOVE_DUPLICATES allowed)
    set_property(GLOBAL PROPERTY WINDROW_MAY_INCLUDE_${name} ${allowed})
    set_property(GLOBAL APPEND_STRING PROPERTY WINDROW_COMPONENTS "set(may_include_${name} ${allowed})\n")
    list(TRANSFORM files REPLACE "^.*/src/(.*)/[^/]*$" "\\1")
    list(REMOVE_DUPLICATES files)
    foreach(folder IN LISTS files)
        set_property(GLOBAL APPEND_STRING PROPERTY WINDROW_COMPONENTS "set(component_of_${folder} ${name})\n")
    endforeach()
endfunction()

# Makes every build fail if a file includes a header that its component may not.
function(windrow_check_includes)
    get_property(table GLOBAL PROPERTY WINDROW_COMPONENTS)
    file(CONFIGURE OUTPUT components.cmake CONTENT "@table@" @ONLY)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS src/*.h src/*.cpp)
    set(script "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake")
    add_custom_command(OUTPUT includes-checked
                       COMMAND "${CMAKE_COMMAND}" -D "source=${PROJECT_SOURCE_DIR}/src" -P "${script}"
                       COMMAND "${CMAKE_COMMAND}" -E touch includes-checked
                       DEPENDS ${files} "${script}" "${PROJECT_BINARY_DIR}/components.cmake" VERBATIM)
    add_custom_target(check-includes ALL DEPENDS includes-checked)
endfunction()

# windrow_embed(COMPONENT NAME): config/NAME.toml as a string literal, for #include "config/NAME.toml.inc".
# If config/NAME is a folder, each file in it becomes a table with the file's name.
function(windrow_embed component name)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/config/${name}.toml"
         "${PROJECT_SOURCE_DIR}/config/${name}/*.toml")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM stem)
        if(NOT stem STREQUAL name)
            string(APPEND text "[${stem}]\n")
        endif()
        file(READ "${source}" content)
        string(APPEND text "${content}\n")
    endforeach()
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/config/${name}.toml.inc"
         CONTENT "R\"toml(@text@)toml\"\n" @ONLY)
    target_include_directories(${component} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()

# windrow_host_formats(PROGRAM): lets the program load format modules, which call back into its components.
function(windrow_host_formats program)
    set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON
                          LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,formats,extract-identify,analysis-text,model,base")
    set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/windrow")
endfunction()

# windrow_format_module(NAME PKG_CONFIG_NAME...): the folder src/formats/NAME as a format module.
# It is left out, and its types are unsupported, if WINDROW_WITH_<NAME> is off.
function(windrow_format_module name)
    windrow_part_option(${name} "Build the ${name} formats" lib/windrow/windrow-${name}.so)
    string(TOUPPER "WINDROW_WITH_${name}" wanted)
    if(NOT ${wanted})
        return()
    endif()
    if(ARGN)
        windrow_find_for_part(${name} ${name}_libraries ${ARGN})
    endif()
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/formats/${name}/*.cpp")
    add_library(windrow-${name} MODULE ${sources})
    add_dependencies(format-modules windrow-${name})
    target_include_directories(windrow-${name} SYSTEM PRIVATE $<TARGET_PROPERTY:formats,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(windrow-${name} PRIVATE fmt::fmt)
    if(ARGN)
        target_link_libraries(windrow-${name} PRIVATE PkgConfig::${name}_libraries)
    endif()
    set_target_properties(windrow-${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windrow")
endfunction()

# windrow_link_without_pkg_config(NAME LIBRARY HEADER): gives the format module NAME, if it is built, a library that has
# no pkg-config file. The cache variables <LIBRARY>_LIBRARY and <LIBRARY>_INCLUDE_DIR say where it is.
function(windrow_link_without_pkg_config name library header)
    if(NOT TARGET windrow-${name})
        return()
    endif()
    string(TOUPPER ${library} prefix)
    find_library(${prefix}_LIBRARY ${library})
    find_path(${prefix}_INCLUDE_DIR ${header})
    if(NOT ${prefix}_LIBRARY OR NOT ${prefix}_INCLUDE_DIR)
        windrow_part_lacks(${name} lib${library})
        return()
    endif()
    target_include_directories(windrow-${name} SYSTEM PRIVATE "${${prefix}_INCLUDE_DIR}")
    target_link_libraries(windrow-${name} PRIVATE "${${prefix}_LIBRARY}")
endfunction()

# windrow_program(NAME FOLDER LIBRARY...): the program in src/apps/FOLDER.
function(windrow_program name folder)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/apps/${folder}/*.cpp")
    windrow_note_component(${name} "${sources}" ${ARGN})
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# windrow_list_versions(COMPONENT): {"name", "version"} for Windrow and each library found, for #include "versions.inc".
function(windrow_list_versions component)
    set(text "{\"windrow\", \"${PROJECT_VERSION}\"},\n{\"hdf5\", \"${HDF5_VERSION}\"},\n{\"icu\", \"${ICU_VERSION}\"},\n")
    get_cmake_property(variables CACHE_VARIABLES)
    list(FILTER variables INCLUDE REGEX "^[a-z].*_VERSION$")
    foreach(variable IN LISTS variables)
        # pkg-config's results are PREFIX_VERSION, or PREFIX_NAME_VERSION where a prefix has several libraries.
        string(REGEX REPLACE "_VERSION$" "" prefix "${variable}")
        string(REGEX REPLACE "^.*_libraries_" "" name "${prefix}")
        if(${prefix}_MODULE_NAME)
            set(name "${${prefix}_MODULE_NAME}")
        endif()
        if(${variable} AND NOT name IN_LIST listed)
            string(APPEND text "{\"${name}\", \"${${variable}}\"},\n")
            list(APPEND listed "${name}")
        endif()
    endforeach()
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/versions.inc" CONTENT "@text@" @ONLY)
    target_include_directories(${component} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()
