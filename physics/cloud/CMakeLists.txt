add_library(lodestone_cloud STATIC)
lodestone_add_unit(lodestone_cloud columns src/columns.cpp
  src/microphysics/bins.cpp src/microphysics/bulk.cpp src/microphysics/saturation.cpp
  src/radiation/longwave.cpp src/radiation/shortwave.cpp)
lodestone_add_unit(lodestone_cloud dynamics
  src/dynamics/acoustics.cpp src/dynamics/advection.cpp src/dynamics/dynamics.cpp
  src/dynamics/mixing.cpp src/dynamics/transport.cpp)
lodestone_add_unit(lodestone_cloud solver
  src/base_state.cpp src/diagnostics.cpp src/physics.cpp src/settings.cpp src/solver.cpp
  src/sounding_file.cpp src/soundings.cpp src/start.cpp)
lodestone_configure(lodestone_cloud)
target_include_directories(lodestone_cloud PRIVATE include src)
target_link_libraries(lodestone_cloud PUBLIC lodestone::core PRIVATE fmt::fmt)
lodestone_export(cloud ${CMAKE_CURRENT_SOURCE_DIR})
