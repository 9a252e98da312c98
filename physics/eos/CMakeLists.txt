add_library(lodestone_eos STATIC
  src/cache.cpp src/molecules.cpp src/saha.cpp src/tables.cpp src/tabulated_gas.cpp)
lodestone_configure(lodestone_eos)
target_include_directories(lodestone_eos PRIVATE include src)
target_link_libraries(lodestone_eos PUBLIC lodestone::core PRIVATE fmt::fmt ZLIB::ZLIB)
lodestone_export(eos ${CMAKE_CURRENT_SOURCE_DIR})
