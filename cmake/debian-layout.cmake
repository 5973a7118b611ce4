# CPack runs this on the staged files, to put them where Debian expects them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")

# Debian's zsh searches site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/minictk/LICENSE" "${share}/doc/minictk/copyright")
execute_process(COMMAND gzip -9n "${share}/man/man1/minictk.1" COMMAND_ERROR_IS_FATAL ANY)
