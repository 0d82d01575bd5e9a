# Stands in for Zephyr or ESP-IDF, with only the commands that our files call, as those SDKs document them.
# It takes MODULE, the folder to add, and CONFIG, the chosen Kconfig values as CMake variables.
cmake_minimum_required(VERSION 3.16)
project(stand_in C)
include("${CONFIG}")

add_library(sdk INTERFACE) # the SDK's flags reach a library only through this
target_compile_options(sdk INTERFACE ${FLAGS} -Wall -Wextra -Werror)
target_include_directories(sdk INTERFACE .)
add_executable(app app.c)
target_link_libraries(app PRIVATE sdk)
target_link_options(app PRIVATE ${FLAGS} -nostartfiles -Wl,--gc-sections,-e,make_keys "-T${SCRIPT}" ${LINK_FLAGS})

add_library(zephyr_interface INTERFACE)

macro(zephyr_library_named name)
    add_library(${name} STATIC)
    target_link_libraries(${name} PUBLIC sdk)
    target_link_libraries(app PRIVATE $<LINK_ONLY:${name}>)
endmacro()

function(zephyr_include_directories)
    target_include_directories(sdk INTERFACE ${ARGV})
endfunction()

function(zephyr_compile_definitions)
    target_compile_definitions(sdk INTERFACE ${ARGV})
endfunction()

function(idf_component_register)
    cmake_parse_arguments(given "" "" "SRCS;REQUIRES" ${ARGV})
    add_library(component STATIC ${given_SRCS})
    target_link_libraries(component PRIVATE sdk)
    target_link_libraries(app PRIVATE component)
    set(COMPONENT_LIB component PARENT_SCOPE)
endfunction()

add_subdirectory("${MODULE}" module)
