# docs/integration.md says how to build this for each kind of core.
cmake_minimum_required(VERSION 3.21)
set(PICO_SDK_PATH "$ENV{PICO_SDK_PATH}" CACHE PATH "The Pico SDK")
include("${PICO_SDK_PATH}/pico_sdk_init.cmake")
project(kemforge_pico_example C CXX ASM)
pico_sdk_init()

set(KEMFORGE_SCHEMES ml-kem-768)
add_subdirectory(.. kemforge)

add_executable(exchange exchange.c)
target_link_libraries(exchange kemforge::pico pico_rand pico_stdlib)
target_compile_definitions(exchange PRIVATE THIS_FIRMWARE_HAS_NO_SECURITY)
kemforge_pico_stacks(exchange 12288 0)
pico_add_extra_outputs(exchange)
