lodestone_add_program(lodestone-bench
  main.cpp machine.cpp measure.cpp profile.cpp report.cpp scaling.cpp steps.cpp
  aero.cpp cloud.cpp dispatch.cpp io.cpp mhd.cpp seismic.cpp solar.cpp stream.cpp)
target_compile_definitions(lodestone-bench PRIVATE
  LODESTONE_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
target_include_directories(lodestone-bench SYSTEM PRIVATE ${LODESTONE_CLI11_INCLUDE_DIR})
target_link_libraries(lodestone-bench PRIVATE
  lodestone::aero lodestone::cloud lodestone::mhd lodestone::seismic lodestone::solar fmt::fmt)

configure_file(lodestone_report.py ${PROJECT_BINARY_DIR}/bin/lodestone-report COPYONLY)
install(PROGRAMS lodestone_report.py TYPE BIN RENAME lodestone-report)
