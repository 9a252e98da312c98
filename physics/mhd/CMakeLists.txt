add_library(lodestone_mhd STATIC
  src/boundaries.cpp src/builtin_modules.cpp src/diagnostics.cpp src/positivity.cpp
  src/settings.cpp src/solver.cpp src/start.cpp src/stepper.cpp src/time_step.cpp src/updater.cpp
  src/problems/from_file.cpp src/problems/orszag_tang.cpp src/problems/round_problems.cpp
  src/problems/shock_tube.cpp src/problems/waves.cpp
  src/scheme/sweep_any_gas.cpp src/scheme/sweep_any_scheme.cpp src/scheme/sweep_plm.cpp
  src/scheme/sweep_wenoz.cpp src/scheme/transport_field.cpp)
lodestone_configure(lodestone_mhd)
target_include_directories(lodestone_mhd PRIVATE include src)
target_link_libraries(lodestone_mhd PUBLIC lodestone::core lodestone::eos PRIVATE fmt::fmt)
lodestone_export(mhd ${CMAKE_CURRENT_SOURCE_DIR})
