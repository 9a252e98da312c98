# The flags of Lodestone's own sources. Programs that link the library do not inherit them.
function(lodestone_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    INSTALL_RPATH_USE_LINK_PATH ON)
  if(LODESTONE_NATIVE AND NOT lodestone_backend STREQUAL CUDA)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
  if(lodestone_backend STREQUAL CUDA)
    # fmt 9 turns constexpr off for nvcc, but its C++20 code needs it.
    target_compile_definitions(${target} PRIVATE FMT_USE_CONSTEXPR=1)
  endif()
  if(LODESTONE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(LODESTONE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PUBLIC LODESTONE_BOUNDS_CHECK _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# Adds sources that are compiled as one unit, apart from the rest of the target.
function(lodestone_add_unit target name)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()

# Makes the target lodestone_NAME, with its headers in FOLDER/include, known and installed as
# lodestone::NAME.
function(lodestone_export name folder)
  set(target lodestone_${name})
  add_library(lodestone::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${folder}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS ${target} EXPORT LodestoneTargets)
  install(DIRECTORY ${folder}/include/ TYPE INCLUDE)
endfunction()

function(lodestone_add_program target)
  add_executable(${target} ${ARGN})
  lodestone_configure(${target})
  install(TARGETS ${target})
endfunction()
