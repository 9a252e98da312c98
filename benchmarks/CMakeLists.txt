lodestone_add_program(lodestone-bench
  main.cpp machine.cpp measure.cpp profile.cpp report.cpp scaling.cpp steps.cpp
  dispatch.cpp io.cpp mhd.cpp seismic.cpp solar.cpp stream.cpp)
target_compile_definitions(lodestone-bench PRIVATE
  LODESTONE_COMPILER="${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
target_include_directories(lodestone-bench SYSTEM PRIVATE ${LODESTONE_CLI11_INCLUDE_DIR})
target_link_libraries(lodestone-bench PRIVATE lodestone::mhd lodestone::seismic lodestone::solar fmt::fmt)

# The aero benchmark compiles the solver's own gas kernels again, with the gas inlined.
add_library(lodestone_bench_aero OBJECT aero.cpp)
lodestone_configure(lodestone_bench_aero)
target_include_directories(lodestone_bench_aero PRIVATE ../physics/aero/src ../physics/mhd/include)
target_link_libraries(lodestone_bench_aero PUBLIC lodestone::aero PRIVATE fmt::fmt)
target_link_libraries(lodestone-bench PRIVATE lodestone_bench_aero)

configure_file(lodestone_report.py ${PROJECT_BINARY_DIR}/bin/lodestone-report COPYONLY)
install(PROGRAMS lodestone_report.py TYPE BIN RENAME lodestone-report)
