# Replaces Debian's file of this name, which refers to a library compiled for the build machine.

get_filename_component(_catch2_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(Catch2::Catch2 INTERFACE IMPORTED)
target_include_directories(Catch2::Catch2 INTERFACE "${_catch2_prefix}/include")

file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/catch2_main.cpp"
     CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
add_library(catch2_main STATIC EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/catch2_main.cpp")
target_link_libraries(catch2_main PUBLIC Catch2::Catch2)
add_library(Catch2::Catch2WithMain ALIAS catch2_main)
