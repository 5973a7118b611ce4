# With the `fuzz` preset these are libFuzzer programs. In other builds they are only compiled, to keep them sound.
set(targets manifest pins receipt entries)
if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer")
  list(TRANSFORM targets APPEND .cpp)
  add_library(fuzz_targets OBJECT ${targets})
  target_include_directories(fuzz_targets PRIVATE ..)
  target_link_libraries(fuzz_targets PRIVATE minictk minictk_internal)
  return()
endif()

# Just the pure modules, since instrumented code is slow to compile.
minictk_sources(sources ../../src/model ../../src/hash ../../src/formats ../../src/resolve ../../src/layout)
add_library(fuzzed STATIC ${sources} ${embedded_pins} ../../src/archive/index_builder.cpp)
minictk_compile_by_folder(fuzzed)
target_include_directories(fuzzed PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fuzzed PUBLIC minictk_internal OpenSSL::Crypto nlohmann_json::nlohmann_json)

add_custom_target(fuzzers)
foreach(target IN LISTS targets)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE fuzzed -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${target})
endforeach()
