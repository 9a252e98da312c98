add_library(lodestone_radiation STATIC
  src/continuum.cpp src/heating.cpp src/interior.cpp src/opacity.cpp src/rays.cpp
  src/transfer.cpp src/wavefront.cpp)
lodestone_configure(lodestone_radiation)
target_include_directories(lodestone_radiation PRIVATE include src)
target_link_libraries(lodestone_radiation PUBLIC lodestone::core PRIVATE lodestone::eos)
lodestone_export(radiation ${CMAKE_CURRENT_SOURCE_DIR})
