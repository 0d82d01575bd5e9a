# Defines kemforge::pico: the library, and a check that each program which links it has the stack for it.
# Add this folder after pico_sdk_init(). The SDK's flags pick the kernels and the tuning for each kind of core.
cmake_minimum_required(VERSION 3.21)

add_library(kemforge_pico INTERFACE)
add_library(kemforge::pico ALIAS kemforge_pico)
set(KEMFORGE_SCHEMES ml-kem-768 CACHE STRING "Parameter sets to compile: names, or patterns such as ml-kem-*")
if(NOT PICO_DEOPTIMIZED_DEBUG AND CMAKE_BUILD_TYPE MATCHES "^(Debug|Release|RelWithDebInfo|MinSizeRel)$")
    set(KEMFORGE_OPTIMISED ON) # the SDK's Debug is -Og
endif()
add_subdirectory(../.. library)
target_link_libraries(kemforge_pico INTERFACE kemforge::kemforge)

# Interface sources are compiled as part of the program, and so see the stack sizes that it was given.
get_target_property(sets kemforge KEMFORGE_SETS)
foreach(IDENTIFIER IN LISTS sets)
    string(TOUPPER "${IDENTIFIER}" MACRO)
    configure_file(check_stack.c.in check_${IDENTIFIER}.c @ONLY)
    target_sources(kemforge_pico INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/check_${IDENTIFIER}.c")
endforeach()

# kemforge_pico_stacks(program core0 [core1]) sets the bytes of each core's stack. Core 1 gets the same if not named.
# Call it after any pico_set_binary_type() or pico_set_linker_script().
#
# The SDK keeps each stack in a region of 4 KB, and those two follow main RAM without a gap. Here they grow downwards,
# at the cost of the heap: through the variables of SDK 2.3's linker scripts, or in a copy of an older script.
function(kemforge_pico_stacks program core0)
    set(sizes ${core0} ${ARGN} ${core0})
    list(GET sizes 1 core1)
    math(EXPR odd "(${core0}) % 32 + (${core1}) % 32")
    if(odd)
        message(FATAL_ERROR "kemforge: the size of a stack must be a multiple of 32 bytes")
    endif()
    math(EXPR core0 "${core0}")
    math(EXPR core1 "${core1}")

    get_target_property(original ${program} PICO_TARGET_LINKER_SCRIPT)
    get_target_property(type ${program} PICO_TARGET_BINARY_TYPE)
    if(NOT type)
        get_target_property(folder pico_standard_link SOURCE_DIR)
        get_directory_property(type DIRECTORY "${folder}" DEFINITION PICO_DEFAULT_BINARY_TYPE)
    endif()
    if(NOT original)
        set(original "${PICO_LINKER_SCRIPT_PATH}/memmap_${type}.ld")
    endif()
    file(READ "${original}" script)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")

    target_compile_definitions(${program} PRIVATE PICO_STACK_SIZE=${core0} PICO_CORE1_STACK_SIZE=${core1})
    set(advice "Make room for the stacks in a linker script of your own, and define PICO_STACK_SIZE.")
    if(COMMAND pico_set_linker_script_var AND NOT script MATCHES "SCRATCH_Y *\\(rwx\\) *: *ORIGIN *= *0x")
        get_target_property(moved ${program} PICO_TARGET_LINKER_SCRIPT_VARS)
        if(type MATCHES "^(blocked|xip)_ram$" OR moved MATCHES "(^|;)(RAM|SCRATCH)_")
            message(FATAL_ERROR "kemforge: found no region RAM in its usual place in ${program}. ${advice}")
        endif()
        math(EXPR both "${core0} + ${core1}")
        pico_set_linker_script_var(${program} RAM_LENGTH RAM_LENGTH_DEFAULT-${both})
        pico_set_linker_script_var(${program} SCRATCH_X_ORIGIN SCRATCH_X_ORIGIN_DEFAULT-${both})
        pico_set_linker_script_var(${program} SCRATCH_X_LENGTH SCRATCH_X_LENGTH_DEFAULT+${core1})
        pico_set_linker_script_var(${program} SCRATCH_Y_ORIGIN SCRATCH_Y_ORIGIN_DEFAULT-${core0})
        pico_set_linker_script_var(${program} SCRATCH_Y_LENGTH SCRATCH_Y_LENGTH_DEFAULT+${core0})
        return()
    endif()

    set(regions RAM SCRATCH_X SCRATCH_Y)
    set(moves 0 "${core0} + ${core1}" ${core0})
    set(growths "0 - ${core0} - ${core1}" ${core1} ${core0})
    foreach(region move growth IN ZIP_LISTS regions moves growths)
        set(line "( ${region} *\\(rwx\\) *: *ORIGIN *= *0x200[0-9a-f]+)(, *LENGTH *= *[0-9]+k)")
        if(NOT script MATCHES "${line}")
            message(FATAL_ERROR "kemforge: found no region ${region} at 0x200xxxxx in ${original}. ${advice}")
        endif()
        string(REGEX REPLACE "${line}" "\\1 - (${move})\\2 + (${growth})" script "${script}")
    endforeach()
    file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${program}_stacks.ld" CONTENT "${script}")
    pico_set_linker_script(${program} "${CMAKE_CURRENT_BINARY_DIR}/${program}_stacks.ld")
endfunction()
