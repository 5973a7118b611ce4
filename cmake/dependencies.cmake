# Finds the system's libraries. `minictk_libraries` is what the library links, and `minictk_internal` is what
# every target of this project compiles with.
find_package(Threads REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
# Only its headers: its CMake package would make every user of the library link it too.
find_path(MINICTK_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(MINICTK_UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

set(minictk_libraries Threads::Threads CURL::libcurl LibArchive::LibArchive LibLZMA::LibLZMA fmt::fmt)
if(TARGET zstd::libzstd_shared)
  list(APPEND minictk_libraries zstd::libzstd_shared)
else()
  list(APPEND minictk_libraries zstd::libzstd_static)
endif()
if(WIN32)
  list(APPEND minictk_libraries bcrypt crypt32 shell32 user32)
else()
  find_package(OpenSSL 3 REQUIRED)
  list(APPEND minictk_libraries OpenSSL::Crypto)
endif()

add_library(minictk_internal INTERFACE)
target_include_directories(minictk_internal INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(minictk_internal INTERFACE fmt::fmt)
target_compile_definitions(minictk_internal INTERFACE MINICTK_VERSION="${PROJECT_VERSION}"
                           $<$<BOOL:${WIN32}>:NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS>)
if(MSVC)
  target_compile_options(minictk_internal INTERFACE /W3 /utf-8 /permissive- $<$<BOOL:${MINICTK_WERROR}>:/WX>)
else()
  # Members left out of a braced list take their defaults on purpose. GCC 12 sees overlaps in
  # std::string's operator+ that are not there.
  target_compile_options(minictk_internal INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                         -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                         $<$<BOOL:${MINICTK_WERROR}>:-Werror>)
endif()
