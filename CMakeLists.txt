cmake_minimum_required(VERSION 3.25)
project(Lodestone VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Magnetohydrodynamics on Kokkos, with physics chosen at run time")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(LODESTONE_APPS "Build the apps and lodestone-bench" ${PROJECT_IS_TOP_LEVEL})
option(LODESTONE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LODESTONE_PYTHON_PACKAGE "Build the Python package, if its tools are found" ${PROJECT_IS_TOP_LEVEL})
option(LODESTONE_NATIVE "Use every instruction of this machine's processor in a CPU build" ON)
option(LODESTONE_NETCDF "Use netCDF, if it is found, for seismic maps and sections" ON)
option(LODESTONE_WERROR "Treat warnings as errors" OFF)
option(LODESTONE_SANITIZE "Add the address and undefined-behaviour sanitizers, and bounds checks" OFF)
set(LODESTONE_BACKEND "" CACHE STRING "Refuse a Kokkos whose back end is not this: SERIAL, OPENMP or CUDA")

# Parsing Kokkos takes longer than compiling most sources, so each target is one unit.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Vectors.cmake)

add_subdirectory(lib)
lodestone_fix_vectors(lodestone_core)
add_subdirectory(physics)
if(LODESTONE_APPS)
  add_subdirectory(apps)
  add_subdirectory(benchmarks)
endif()
include(cmake/Package.cmake)
if(LODESTONE_TESTS AND LODESTONE_APPS)
  enable_testing()
  add_subdirectory(tests)
endif()
# An ordinary Python can load neither the sanitizers nor code for another processor.
if(LODESTONE_PYTHON_PACKAGE AND NOT LODESTONE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(python)
endif()
