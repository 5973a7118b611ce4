# Sets `out` to the C++ sources in and below the given folders, without those of the other operating system.
# Each folder is a group for minictk_compile_by_folder.
function(minictk_sources out)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Compiles each folder of the targets as one unit. Small files spend most of their time in the standard headers, so
# this makes the build and clang-tidy several times as fast. In return, file-local names must differ within a folder.
function(minictk_compile_by_folder)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${MINICTK_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Sets `out` to a generated source that defines what src/model/catalog/embedded.hpp declares: the bytes of each given
# file, under its name. They are arrays, because MSVC limits the length of a string literal.
function(minictk_embed out)
  set(code "#include \"model/catalog/embedded.hpp\"\nnamespace minictk::embedded {\n")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND code "static const char ${name}_bytes[] = {${bytes}};\n"
           "const std::string_view ${name}(${name}_bytes, sizeof ${name}_bytes);\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(GENERATE OUTPUT embedded.cpp CONTENT "${code}}\n")
  set(${out} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PARENT_SCOPE)
endfunction()
