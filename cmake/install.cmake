# What `cmake --install` and CPack deliver. The component `program` is the binary with its manual and completions,
# and `library` is the static library with its headers and CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS minictk_cli COMPONENT program)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

# The program prints these itself, so a cross build has them only if it can run what it builds.
if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(printed ${PROJECT_BINARY_DIR}/printed)
  file(MAKE_DIRECTORY ${printed})
  add_custom_command(
    OUTPUT ${printed}/minictk.1 ${printed}/minictk ${printed}/_minictk ${printed}/minictk.fish
    COMMAND minictk_cli man > minictk.1
    COMMAND minictk_cli completions bash > minictk
    COMMAND minictk_cli completions zsh > _minictk
    COMMAND minictk_cli completions fish > minictk.fish
    WORKING_DIRECTORY ${printed}
    DEPENDS minictk_cli
    COMMENT "Printing the manual page and the completions")
  add_custom_target(minictk_manual ALL DEPENDS ${printed}/minictk.1)

  set(data ${CMAKE_INSTALL_DATADIR})
  install(FILES ${printed}/minictk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
  install(FILES ${printed}/minictk DESTINATION ${data}/bash-completion/completions COMPONENT program)
  install(FILES ${printed}/_minictk DESTINATION ${data}/zsh/site-functions COMPONENT program)
  install(FILES ${printed}/minictk.fish DESTINATION ${data}/fish/vendor_completions.d COMPONENT program)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/minictk)
install(TARGETS minictk EXPORT minictk-targets COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/minictk TYPE INCLUDE COMPONENT library)
install(EXPORT minictk-targets NAMESPACE minictk:: DESTINATION ${package_folder} COMPONENT library)
configure_file(cmake/minictk-config.cmake.in package/minictk-config.cmake @ONLY)
# What was written against one release works with every later one.
write_basic_package_version_file(package/minictk-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder} COMPONENT library)

# CPack's settings are global, and belong to a project that embeds this one.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The minictk project")
  set(CPACK_PACKAGE_DESCRIPTION "The minictk program, and the static C++ library with its CMake package.")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
  # Only a program that links the library needs these.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libarchive-dev, libcurl4-openssl-dev, libfmt-dev, liblzma-dev, libssl-dev, libzstd-dev")
  include(CPack)
endif()
