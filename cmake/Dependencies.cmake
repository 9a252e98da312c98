# Kokkos's package reads the standard to choose its flags.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Lodestone needs Kokkos 3.4 or later, but found ${Kokkos_VERSION}.")
endif()

# Kokkos Kernels is usually installed beside the Kokkos that it was built with.
if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED HINTS "${Kokkos_DIR}/..")
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  set(lodestone_backend CUDA)
elseif("OPENMP" IN_LIST Kokkos_DEVICES)
  set(lodestone_backend OPENMP)
else()
  set(lodestone_backend SERIAL)
endif()
if(LODESTONE_BACKEND AND NOT LODESTONE_BACKEND STREQUAL lodestone_backend)
  message(FATAL_ERROR
    "The Kokkos in ${Kokkos_DIR} runs on ${lodestone_backend}, not ${LODESTONE_BACKEND}. "
    "Remove the build folder, and set Kokkos_ROOT to a Kokkos built for ${LODESTONE_BACKEND}.")
endif()
if(lodestone_backend STREQUAL CUDA AND NOT "CUDA_RELOCATABLE_DEVICE_CODE" IN_LIST Kokkos_OPTIONS)
  message(FATAL_ERROR
    "Lodestone's modules make virtual calls on the GPU across source files, which needs "
    "relocatable device code. Rebuild Kokkos with -DKokkos_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE=ON.")
endif()
message(STATUS "Lodestone: Kokkos ${Kokkos_VERSION} on ${lodestone_backend}")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ON)
endif()
find_package(HDF5 1.10 REQUIRED COMPONENTS C HL)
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
