find_package(Catch2 REQUIRED)

minictk_sources(support_sources support)
add_library(minictk_test_support STATIC ${support_sources})
minictk_compile_by_folder(minictk_test_support)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(minictk_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(minictk_test_support PUBLIC minictk minictk_internal Catch2::Catch2 Threads::Threads
                      PRIVATE LibArchive::LibArchive LibLZMA::LibLZMA $<$<BOOL:${WIN32}>:ws2_32>)
target_compile_definitions(minictk_test_support PUBLIC CATCH_CONFIG_FAST_COMPILE
                           MINICTK_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
# Only these files know where the checkout is, so a compiler cache can share the rest between checkouts.
set_property(SOURCE support/places.cpp PROPERTY COMPILE_DEFINITIONS
             MINICTK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" MINICTK_PROGRAM="$<TARGET_FILE:minictk_cli>")

# A test program, each of whose cases is one CTest test. Cases tagged [slow] have the label `slow`, so
# `ctest -LE slow` is the quick suite and plain `ctest` the full one.
function(minictk_test_program name)
  add_executable(${name} ${ARGN})
  minictk_compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE minictk_test_support)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}_cases.cmake)
  file(GENERATE OUTPUT ${script} CONTENT "
    include([[${CMAKE_CURRENT_SOURCE_DIR}/support/discover.cmake]])
    minictk_discover(${name} [[$<TARGET_FILE:${name}>]] [[${CMAKE_CROSSCOMPILING_EMULATOR}]]
                     ${Catch2_VERSION_MAJOR})\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

minictk_sources(unit_sources unit)
minictk_test_program(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE minictk_commands)

minictk_sources(cli_test_sources cli)
minictk_test_program(cli_tests ${cli_test_sources})
add_dependencies(cli_tests minictk_cli)

if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  add_library(odd_file_system MODULE preload/odd_file_system.cpp)
  set_target_properties(odd_file_system PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(odd_file_system PRIVATE minictk_internal)
  add_dependencies(cli_tests odd_file_system)
endif()

if(MINICTK_FUZZ)
  add_subdirectory(fuzz)
endif()
