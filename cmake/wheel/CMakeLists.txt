# What pip builds: the simulator's native part, and the sources that the commands read. Firmware uses the root file.
cmake_minimum_required(VERSION 3.20)
project(kemforge_wheel LANGUAGES C)

get_filename_component(root ../.. ABSOLUTE)
file(GLOB sources "${root}/src/kemforge/sim/native/*.c")
add_library(kfsim MODULE ${sources})
set_target_properties(kfsim PROPERTIES PREFIX lib SUFFIX .so WINDOWS_EXPORT_ALL_SYMBOLS ON)

if(SKBUILD_STATE STREQUAL editable) # the package runs from the checkout, and finds everything there
    add_custom_command(TARGET kfsim POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:kfsim> "${root}/src/kemforge/sim/native/")
else()
    install(TARGETS kfsim DESTINATION kemforge/sim/native)
    install(DIRECTORY "${root}/lib" "${root}/rtl" DESTINATION kemforge)
    install(FILES "${root}/LICENSE" DESTINATION kemforge)
endif()
