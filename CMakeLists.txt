cmake_minimum_required(VERSION 3.25)
project(minictk VERSION 0.4.0 LANGUAGES C CXX
        DESCRIPTION "Install a verified CUDA Toolkit from NVIDIA's redistrib archives")

option(MINICTK_TESTS "Build the tests" OFF)
option(MINICTK_FUZZ "Build the fuzz targets with the tests" OFF)
option(MINICTK_UNITY "Compile each folder as one unit" ON)
option(MINICTK_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/dependencies.cmake)
include(cmake/sources.cmake)

minictk_sources(library_sources src/base src/model src/spec src/detect src/fetch src/resolve src/install src/project
                src/toolkit)
minictk_embed(embedded_pins pins/manifests.tsv pins/components.json pins/products.json
              pins/names.json pins/sources.json pins/layout.json pins/compatibility.json
              pins/files.tsv pins/versions.tsv pins/python.json src/toolkit/python/attachment.py)
add_library(minictk STATIC ${library_sources} ${embedded_pins})
add_library(minictk::minictk ALIAS minictk)
set_target_properties(minictk PROPERTIES POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY lib)
target_include_directories(minictk PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(minictk SYSTEM PRIVATE ${MINICTK_TOML_INCLUDE_DIR} ${MINICTK_UTF8_INCLUDE_DIR})
target_compile_features(minictk PUBLIC cxx_std_20)
target_link_libraries(minictk PRIVATE $<BUILD_INTERFACE:minictk_internal> ${minictk_libraries} ${CMAKE_DL_LIBS}
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# All of the command line but `main` is a library too, so that unit tests can reach it.
minictk_sources(cli_sources src/cli/invocation src/cli/commands src/cli/output src/cli/action)
add_library(minictk_commands STATIC ${cli_sources})
target_link_libraries(minictk_commands PUBLIC minictk minictk_internal PRIVATE CLI11::CLI11)

minictk_compile_by_folder(minictk minictk_commands)

add_executable(minictk_cli src/cli/main.cpp)
set_target_properties(minictk_cli PROPERTIES OUTPUT_NAME minictk)
target_link_libraries(minictk_cli PRIVATE minictk_commands)

include(cmake/install.cmake)

if(MINICTK_TESTS)
  enable_testing()
  target_compile_definitions(minictk_commands PRIVATE MINICTK_CRASH_HOOK)
  add_subdirectory(tests)
endif()
