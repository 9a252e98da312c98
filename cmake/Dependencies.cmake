# Kokkos's package reads the standard to choose its flags.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

if(SKBUILD) # pip uses no preset, and so would miss the Kokkos that ./dev builds
  list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.deps/kokkos)
endif()
find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR
    "Lodestone found no Kokkos. Set the variable Kokkos_ROOT to the folder where Kokkos and Kokkos "
    "Kernels are installed. On Debian, these commands in a checkout of Lodestone provide them:\n"
    "  ./dev kokkos\n  export Kokkos_ROOT=$PWD/.deps/kokkos\n")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Backend.cmake)

# Kokkos Kernels is usually installed beside the Kokkos that it was built with.
if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED HINTS "${Kokkos_DIR}/..")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ON)
endif()
# A conda environment with h5py puts an h5cc on the path, which fails without conda's own compiler.
set(ignored_before ${CMAKE_IGNORE_PATH})
find_program(hdf5_wrapper h5cc NO_CACHE)
execute_process(COMMAND ${hdf5_wrapper} --version RESULT_VARIABLE unusable OUTPUT_QUIET ERROR_QUIET)
if(hdf5_wrapper AND unusable EQUAL 127)
  cmake_path(GET hdf5_wrapper PARENT_PATH folder)
  list(APPEND CMAKE_IGNORE_PATH ${folder})
  set(HDF5_NO_FIND_PACKAGE_CONFIG_FILE ON)
endif()
find_package(HDF5 1.10 REQUIRED COMPONENTS C HL)
set(CMAKE_IGNORE_PATH ${ignored_before})
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)

# Header-only, and not needed by programs that link the installed library.
find_path(LODESTONE_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(LODESTONE_CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(LODESTONE_STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)

if(LODESTONE_NETCDF)
  find_path(LODESTONE_NETCDF_INCLUDE_DIR netcdf.h)
  find_library(LODESTONE_NETCDF_LIBRARY netcdf)
endif()
