# The Python package. pip installs it, and any other build puts it in the build folder's python/.

# A Kokkos whose code is not position independent serves the programs, but cannot go into a module.
function(lodestone_kokkos_fits_a_module result)
  get_target_property(library Kokkos::kokkoscore LOCATION)
  try_compile(links SOURCE_FROM_CONTENT module.cpp
    "namespace Kokkos { void finalize(); }\nvoid call() { Kokkos::finalize(); }\n"
    NO_CACHE COMPILE_DEFINITIONS -fPIC LINK_OPTIONS -shared LINK_LIBRARIES ${library})
  set(${result} ${links} PARENT_SCOPE)
endfunction()

if(LODESTONE_PYTHON AND NOT DEFINED Python_EXECUTABLE)
  set(Python_EXECUTABLE ${LODESTONE_PYTHON}) # the one that runs the tests
endif()
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
lodestone_kokkos_fits_a_module(kokkos_fits)

set(lacking "")
if(NOT Python_FOUND OR NOT pybind11_FOUND)
  set(lacking "Python 3.11 or later with its headers, and pybind11 (python3-dev and pybind11-dev)")
elseif(NOT kokkos_fits)
  set(lacking "a Kokkos built with -DCMAKE_POSITION_INDEPENDENT_CODE=ON")
endif()
if(lacking AND SKBUILD)
  message(FATAL_ERROR "The Python package needs ${lacking}.")
elseif(lacking)
  message(STATUS "Lodestone: no Python package, which needs ${lacking}")
  return()
endif()

# The bindings do not see Kokkos, so they never go through nvcc. They do no work worth optimising.
add_library(lodestone_bindings OBJECT src/bindings.cpp)
target_include_directories(lodestone_bindings PRIVATE ../lib/include)
target_link_libraries(lodestone_bindings PRIVATE pybind11::headers Python::Module)
target_compile_options(lodestone_bindings PRIVATE -O0)
set_target_properties(lodestone_bindings PROPERTIES CXX_VISIBILITY_PRESET hidden)

Python_add_library(lodestone_python MODULE WITH_SOABI src/run.cpp $<TARGET_OBJECTS:lodestone_bindings>)
target_link_libraries(lodestone_python PRIVATE
  lodestone::aero lodestone::cloud lodestone::mhd lodestone::seismic lodestone::solar)
lodestone_configure(lodestone_bindings)
lodestone_configure(lodestone_python)

set(package ${PROJECT_BINARY_DIR}/python/lodestone)
set_target_properties(lodestone_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/lodestone)
file(GLOB_RECURSE files RELATIVE ${sources} CONFIGURE_DEPENDS
  lodestone/*.py lodestone/*.pyi lodestone/py.typed)
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${sources}/${file} ${package}/${file} SYMBOLIC)
endforeach()

install(TARGETS lodestone_python DESTINATION lodestone COMPONENT python EXCLUDE_FROM_ALL)
