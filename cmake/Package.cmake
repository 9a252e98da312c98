include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Lodestone)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/LodestoneConfig.cmake.in LodestoneConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(LodestoneConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT LodestoneTargets NAMESPACE lodestone:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/LodestoneConfig.cmake ${PROJECT_BINARY_DIR}/LodestoneConfigVersion.cmake
  DESTINATION ${package_dir})
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER "lodestone-${PROJECT_VERSION}-${lodestone_backend}" CPACK_PACKAGE_FILE_NAME)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
