lodestone_add_program(lodestone-bench
  main.cpp measure.cpp steps.cpp dispatch.cpp io.cpp mhd.cpp seismic.cpp solar.cpp stream.cpp)
target_include_directories(lodestone-bench SYSTEM PRIVATE ${LODESTONE_CLI11_INCLUDE_DIR})
target_link_libraries(lodestone-bench PRIVATE lodestone::mhd lodestone::seismic lodestone::solar fmt::fmt)
