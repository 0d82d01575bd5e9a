# The C library for firmware builds; it needs no Python. docs/integration.md lists the options.
cmake_minimum_required(VERSION 3.21)
project(kemforge VERSION 0.3.0 LANGUAGES C)

include(cmake/library.cmake)

# The sources are what is installed, so that one installation serves every core and every set of flags.
option(KEMFORGE_INSTALL "Install kemforge for find_package" ${PROJECT_IS_TOP_LEVEL})
if(KEMFORGE_INSTALL)
    include(CMakePackageConfigHelpers)
    get_cmake_property(options CACHE_VARIABLES)
    list(FILTER options INCLUDE REGEX "^KEMFORGE_")
    list(REMOVE_ITEM options KEMFORGE_INSTALL)
    set(defaults "")
    foreach(name IN LISTS options)
        string(APPEND defaults "    set(${name} [[${${name}}]] CACHE STRING \"\")\n")
    endforeach()
    configure_file(cmake/kemforge-config.cmake.in package/kemforge-config.cmake @ONLY)
    write_basic_package_version_file(package/kemforge-config-version.cmake
        COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
    file(READ "${PROJECT_BINARY_DIR}/package/kemforge-config-version.cmake" rule)
    file(WRITE "${PROJECT_BINARY_DIR}/package/kemforge-config-version.cmake"
        "if(PACKAGE_FIND_VERSION_COUNT AND NOT PACKAGE_FIND_VERSION_RANGE AND PACKAGE_FIND_VERSION VERSION_LESS 0.2)\n"
        "  set(PACKAGE_VERSION ${PROJECT_VERSION})\n  return()\nendif()\n${rule}")
    install(DIRECTORY lib DESTINATION share/kemforge)
    install(FILES LICENSE DESTINATION share/kemforge)
    install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION share/kemforge/cmake)
    install(FILES cmake/library.cmake cmake/target.cmake cmake/units.cmake cmake/check_target.c
        DESTINATION share/kemforge/cmake)
endif()
