# The folder gives the component its name. One that registers no source gets no library to add the others to.
idf_component_register(SRCS "${CMAKE_CURRENT_LIST_DIR}/../../../cmake/check_target.c" REQUIRES esp_hw_support mbedtls)
include("${CMAKE_CURRENT_LIST_DIR}/../../kconfig/target.cmake")
kemforge_fill_target_from_kconfig(${COMPONENT_LIB})

if(CONFIG_KEMFORGE_TLS)
    idf_component_get_property(folder mbedtls COMPONENT_DIR)
    kemforge_join_mbedtls(mbedtls PRIVATE "${folder}/mbedtls")
    target_link_libraries(mbedtls PRIVATE ${COMPONENT_LIB})
endif()
