lodestone_add_program(lodestone-bench
  main.cpp machine.cpp measure.cpp profile.cpp report.cpp scaling.cpp steps.cpp
  aero.cpp cloud.cpp discs.cpp dispatch.cpp io.cpp mhd.cpp seismic.cpp solar.cpp stream.cpp)
target_compile_definitions(lodestone-bench PRIVATE
  LODESTONE_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
target_include_directories(lodestone-bench SYSTEM PRIVATE ${LODESTONE_CLI11_INCLUDE_DIR})
target_link_libraries(lodestone-bench PRIVATE
  lodestone::aero lodestone::cloud lodestone::mhd lodestone::seismic lodestone::solar fmt::fmt)

# It imports nothing else of the Python package, so a copy runs by itself.
set(report ${PROJECT_SOURCE_DIR}/python/lodestone/report.py)
configure_file(${report} ${PROJECT_BINARY_DIR}/bin/lodestone-report COPYONLY)
install(PROGRAMS ${report} TYPE BIN RENAME lodestone-report)
