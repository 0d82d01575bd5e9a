# Two FreeRTOS tasks on the Cortex-M4 board of examples/. docs/integration.md says how to build and run them.
cmake_minimum_required(VERSION 3.21)

set(FREERTOS_KERNEL "" CACHE PATH "The source of the FreeRTOS kernel, version 11")
if(NOT EXISTS "${FREERTOS_KERNEL}/tasks.c")
    message(FATAL_ERROR "set FREERTOS_KERNEL to the folder that holds the kernel's tasks.c")
endif()
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(kemforge_freertos LANGUAGES C)

add_library(freertos_config INTERFACE)
target_include_directories(freertos_config INTERFACE .)
set(FREERTOS_PORT GCC_ARM_CM4F CACHE STRING "") # saves the FPU's registers, which kemforge uses
set(FREERTOS_HEAP 4 CACHE STRING "")
add_subdirectory("${FREERTOS_KERNEL}" freertos)

set(KEMFORGE_SCHEMES x-wing)
set(KEMFORGE_USER_WORKSPACE ON)
set(KEMFORGE_USE_FPU ON)
set(KEMFORGE_OPTIMISED ON)
set(KEMFORGE_EXTRA_WIPE_BYTES 104) # what the port saves in a task switch, beyond the core's own frame
add_subdirectory(../.. kemforge)

set(examples "${PROJECT_SOURCE_DIR}/../../examples")
add_executable(tasks.elf tasks.c vectors.c
    "${examples}/console.c" "${examples}/board/startup.c" "${examples}/board/netduinoplus2.c")
target_include_directories(tasks.elf PRIVATE "${examples}")
target_compile_definitions(tasks.elf PRIVATE THIS_FIRMWARE_HAS_NO_SECURITY)
target_compile_options(tasks.elf PRIVATE -Wall -Wextra -Werror)
target_link_libraries(tasks.elf PRIVATE freertos_kernel kemforge::kemforge)
target_link_options(tasks.elf PRIVATE -nostartfiles -Wl,--gc-sections "-L${examples}/board" -Tnetduinoplus2.ld)
