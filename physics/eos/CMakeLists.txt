add_library(lodestone_eos INTERFACE)
target_link_libraries(lodestone_eos INTERFACE lodestone::core)
lodestone_export(eos ${CMAKE_CURRENT_SOURCE_DIR})
