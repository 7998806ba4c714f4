# windrow_module(NAME LIBRARY...): the folder src/NAME as a static library, without its programs.
function(windrow_module name)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# windrow_embed(MODULE NAME): config/NAME.toml as a string literal, for #include "config/NAME.toml.inc".
function(windrow_embed module name)
    set(source "${PROJECT_SOURCE_DIR}/config/${name}.toml")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/config/${name}.toml.inc"
         CONTENT "R\"toml(@text@)toml\"\n" @ONLY)
    target_include_directories(${module} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()

# windrow_program(NAME MODULE LIBRARY...): the program whose main.cpp lies in src/MODULE.
function(windrow_program name module)
    add_executable(${name} "${PROJECT_SOURCE_DIR}/src/${module}/main.cpp")
    target_link_libraries(${name} PRIVATE ${module} ${ARGN})
endfunction()
