# windrow_module(NAME LIBRARY... [PRIVATE LIBRARY...]): the folder src/NAME as a static library, without its programs.
function(windrow_module name)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    if(name STREQUAL "text")
        file(GLOB inner CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/text/*/*.cpp")
    elseif(name STREQUAL "formats") # Its other folders are families.
        file(GLOB inner CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/formats/core/*/*.cpp"
             "${PROJECT_SOURCE_DIR}/src/formats/common/*.cpp")
    endif()
    list(APPEND sources ${inner})
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# windrow_embed(MODULE NAME): config/NAME.toml as a string literal, for #include "config/NAME.toml.inc".
# If config/NAME is a folder, each file in it becomes a table with the file's name.
function(windrow_embed module name)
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
    target_include_directories(${module} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()

# windrow_host_formats(PROGRAM): lets the program load families of formats, which call back into its modules.
function(windrow_host_formats program)
    set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON
                          LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,formats,identify,text,model,base")
    set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/windrow")
endfunction()

# windrow_family(NAME PKG_CONFIG_NAME...): the folder src/formats/NAME as a loadable family of formats.
# It is left out, and its types are unsupported, if a library is missing or WINDROW_WITH_<NAME> is off.
function(windrow_family name)
    string(TOUPPER "WINDROW_WITH_${name}" wanted)
    option(${wanted} "Build the ${name} formats" ON)
    if(${wanted} AND ARGN)
        pkg_check_modules(${name}_libraries QUIET IMPORTED_TARGET GLOBAL ${ARGN})
    endif()
    if(NOT ${wanted} OR (ARGN AND NOT ${name}_libraries_FOUND))
        message(WARNING "Building without the ${name} formats, which need: ${wanted}=ON ${ARGN}")
        return()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/formats/${name}/*.cpp")
    add_library(windrow-${name} MODULE ${sources})
    add_dependencies(families windrow-${name})
    target_include_directories(windrow-${name} SYSTEM PRIVATE $<TARGET_PROPERTY:formats,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(windrow-${name} PRIVATE fmt::fmt)
    if(ARGN)
        target_link_libraries(windrow-${name} PRIVATE PkgConfig::${name}_libraries)
    endif()
    set_target_properties(windrow-${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/windrow")
endfunction()

# windrow_program(NAME MODULE LIBRARY...): the program whose main.cpp lies in src/MODULE.
function(windrow_program name module)
    add_executable(${name} "${PROJECT_SOURCE_DIR}/src/${module}/main.cpp")
    target_link_libraries(${name} PRIVATE ${module} ${ARGN})
endfunction()

# windrow_list_versions(MODULE): {"name", "version"} for Windrow and each library found, for #include "versions.inc".
function(windrow_list_versions module)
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
    target_include_directories(${module} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()
