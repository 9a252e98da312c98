cmake_minimum_required(VERSION 3.25)
project(LodestoneExamples LANGUAGES CXX)

if(NOT TARGET lodestone::core)
  find_package(Lodestone REQUIRED)
endif()

add_executable(new_problem 01_new_problem.cpp)
target_link_libraries(new_problem PRIVATE lodestone::mhd)

add_executable(own_modules 02_own_modules.cpp)
target_link_libraries(own_modules PRIVATE lodestone::mhd)

add_executable(shallow_water 03_shallow_water.cpp)
target_link_libraries(shallow_water PRIVATE lodestone::core)

add_executable(host_program 04_host_program.cpp)
target_link_libraries(host_program PRIVATE lodestone::mhd)

add_executable(column_physics 05_column_physics.cpp)
target_link_libraries(column_physics PRIVATE lodestone::cloud)

add_executable(tile_sweep 06_tile_sweep.cpp)
target_link_libraries(tile_sweep PRIVATE lodestone::core)

add_executable(first_module 07_first_module.cpp)
target_link_libraries(first_module PRIVATE lodestone::mhd)

add_executable(own_particles 08_own_particles.cpp)
target_link_libraries(own_particles PRIVATE lodestone::mhd)

add_executable(floats 09_floats.cpp)
target_link_libraries(floats PRIVATE lodestone::core)
