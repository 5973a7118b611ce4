#[=[
Installs a CUDA Toolkit with minictk while CMake configures, and makes the project use it. Before project():

  include(FetchCudaToolkit.cmake)
  fetch_cuda_toolkit(VERSION 13.0.2 COMPONENTS nvcc cublas)

  fetch_cuda_toolkit([VERSION <release>] [COMPONENTS <name>...] [WITH <product=version>...]
                     [TARGET_PLATFORMS <platform>...] [FILES all|build|runtime] [OPTIONS <flag>...])

In a project, which has a minictk.toml, that file says what to install and where. VERSION alone selects one of its
releases, as minictk's --cuda does. With no VERSION, the release is that of `minictk run` or MINICTK_CUDA, or else the
one that the build folder last used, or else the project's default; and a toolkit that the environment's MINICTK_PREFIX
names is used as it is. Outside a project, or with arguments that say what to install, the toolkit goes into the build
folder.

OPTIONS are minictk's flags for sources, trust and the cache, such as --mirror URL. If CMAKE_PROJECT_TOP_LEVEL_INCLUDES
names this file, it calls fetch_cuda_toolkit() itself, so a preset needs no edit to the project.

It sets CUDAToolkit_ROOT and, if the toolkit has nvcc, CMAKE_CUDA_COMPILER, and CMAKE_CUDA_HOST_COMPILER where minictk
chooses one. The rest of the configure gets the environment of `minictk run`: the project's [env], its GPUs and the
host compiler. On Linux, with Ninja or make, so does every compile, link and custom command, however the build is
started. A user's -DCMAKE_CUDA_ARCHITECTURES wins over the project's GPUs.
Programs in the build folder find the toolkit's libraries by CMAKE_BUILD_RPATH.

The toolkit's path may have no ':', ';', or '[' without ']'.

minictk is MINICTK_EXECUTABLE, or else the one on PATH. Failing that, the copy of this file that comes with a release
downloads that release's binary, from the folder MINICTK_DOWNLOAD_URL if that is set, and checks its hash.

This file is part of minictk, under the Apache License 2.0.
]=]
include_guard(GLOBAL)
# A file in CMAKE_PROJECT_TOP_LEVEL_INCLUDES would otherwise set the project's policies too.
cmake_policy(PUSH)
cmake_policy(VERSION 3.19...3.31)

function(_minictk_download out)
  # A release's copy of this file has these two filled in.
  set(released_url "")
  set(released_hashes)

  cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
  string(TOLOWER "minictk-${CMAKE_HOST_SYSTEM_NAME}-${processor}" asset)
  if(CMAKE_HOST_WIN32)
    string(REPLACE amd64 x86_64 asset "${asset}.exe")
  endif()
  if(MINICTK_DOWNLOAD_URL)
    set(released_url "${MINICTK_DOWNLOAD_URL}")
  endif()
  set(advice "Put minictk on PATH, or set MINICTK_EXECUTABLE to it.")
  if(NOT released_url OR NOT released_hashes MATCHES "${asset}=([0-9a-f]+)")
    message(FATAL_ERROR "minictk was not found, and this copy of FetchCudaToolkit.cmake knows no download of "
                        "${asset}. ${advice}")
  endif()
  set(expected ${CMAKE_MATCH_1})

  # Only a file whose hash has matched gets this name.
  set(program "${CMAKE_BINARY_DIR}/minictk-files/${expected}/${asset}")
  if(NOT EXISTS "${program}")
    message(STATUS "Downloading ${asset}")
    file(DOWNLOAD "${released_url}/${asset}" "${program}.part" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
      message(FATAL_ERROR "Could not download ${asset}: ${status}. ${advice}")
    endif()
    file(SHA256 "${program}.part" actual)
    if(NOT actual STREQUAL expected)
      file(REMOVE "${program}.part")
      message(FATAL_ERROR "${asset} has SHA-256 ${actual}, not ${expected}, and was not run. ${advice}")
    endif()
    file(CHMOD "${program}.part" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    file(RENAME "${program}.part" "${program}")
  endif()
  set(${out} "${program}" PARENT_SCOPE)
endfunction()

# Runs a command with --json, and gives what it printed.
function(_minictk_run out program)
  execute_process(COMMAND "${program}" ${ARGN} --json WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  RESULT_VARIABLE code OUTPUT_VARIABLE json)
  if(NOT code MATCHES "^[0-9]+$")
    message(FATAL_ERROR "Could not run ${program}: ${code}. Check MINICTK_EXECUTABLE.")
  elseif(NOT code EQUAL 0)
    message(FATAL_ERROR "minictk failed with exit code ${code}; its error is above.")
  endif()
  set(${out} "${json}" PARENT_SCOPE)
endfunction()

function(_minictk_require_usable folder)
  string(REGEX REPLACE "\\[[^][]*\\]" "" unpaired "${folder}")
  if(unpaired MATCHES "[][;]")
    set(reason "CMake's lists cannot hold a path with ';' or a lone '[' or ']'")
  elseif(folder MATCHES ":" AND NOT CMAKE_HOST_WIN32)
    set(reason "nvcc and the loader take the ':' for the end of a path")
  else()
    return()
  endif()
  message(FATAL_ERROR "A CUDA Toolkit cannot be used in ${folder}: ${reason}. Choose a folder with another name.")
endfunction()

# Gives the folder of the nearest minictk.toml, or nothing.
function(_minictk_find_project out)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  while(folder AND NOT EXISTS "${folder}/minictk.toml")
    get_filename_component(parent "${folder}" DIRECTORY)
    if(parent STREQUAL folder)
      set(parent "")
    endif()
    set(folder "${parent}")
  endwhile()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

# CMake remembers the compiler's version and the libraries' paths, which another toolkit makes wrong.
function(_minictk_forget_toolkit prefix)
  # For C and C++, it remembers the stubs' folder from LIBRARY_PATH.
  foreach(language IN ITEMS C CXX CUDA)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMake${language}Compiler.cmake")
    endif()
  endforeach()
  # It reads LDFLAGS only once.
  foreach(name IN ITEMS CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
    if(DEFINED CACHE{${name}} AND DEFINED CACHE{CUDAToolkit_ROOT})
      string(REPLACE "$CACHE{CUDAToolkit_ROOT}/driver-stubs" "${prefix}/driver-stubs" flags "$CACHE{${name}}")
      set_property(CACHE ${name} PROPERTY VALUE "${flags}")
    endif()
  endforeach()
  get_property(names DIRECTORY PROPERTY CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CUDAToolkit_.*|CUDA_.*_LIBRARY|CUDA_CUDART|CMAKE_CUDA_COMPILER)$")
  foreach(name IN LISTS names)
    unset(${name} CACHE)
  endforeach()
  # CMake caches nvcc's default under this description, and a later nvcc may refuse it. A user's -D has another.
  get_property(description CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(description STREQUAL "CUDA architectures" AND "$CACHE{CMAKE_CUDA_ARCHITECTURES}" MATCHES "^(52|75)$")
    unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  endif()
endfunction()

# Gives the rest of the configure the variables that `minictk env --json` printed.
function(_minictk_apply json)
  string(JSON count LENGTH "${json}")
  math(EXPR last "${count} - 1")
  foreach(position RANGE ${last})
    string(JSON name MEMBER "${json}" ${position})
    string(JSON value GET "${json}" "${name}")
    set(ENV{${name}} "${value}")
  endforeach()
endfunction()

# CMake reads CUDAARCHS only once, so later changes are passed on here, unless the user has named other architectures.
function(_minictk_follow_architectures)
  set(ours "$ENV{MINICTK_SET_CUDAARCHS}")
  # A user's -D changes the description, and an edit of the cache changes the value.
  get_property(description CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(description STREQUAL "From minictk.toml"
     AND "$CACHE{CMAKE_CUDA_ARCHITECTURES}" STREQUAL "$CACHE{_MINICTK_ARCHITECTURES}")
    unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  endif()
  # CMake caches nvcc's default under this description.
  if(ours AND (NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES} OR description STREQUAL "CUDA architectures"))
    set(CMAKE_CUDA_ARCHITECTURES "${ours}" CACHE STRING "From minictk.toml" FORCE)
  elseif(NOT ours AND DEFINED CACHE{_MINICTK_ARCHITECTURES})
    # Only when it finds the compiler anew does CMake take nvcc's default.
    file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  endif()
  unset(_MINICTK_ARCHITECTURES CACHE)
  if(ours)
    set(_MINICTK_ARCHITECTURES "${ours}" CACHE INTERNAL "The project's architectures at the last configure")
  endif()
endfunction()

# Puts the script that sets the environment in front of a scope's launchers. The arguments are GLOBAL, or DIRECTORY or
# TARGET and its name.
function(_minictk_launch_with_environment)
  string(REPLACE "'" "'\\''" script "${CMAKE_BINARY_DIR}/minictk-files/env.sh")
  foreach(rule IN ITEMS COMPILE LINK CUSTOM)
    if(rule STREQUAL "LINK" AND CMAKE_GENERATOR MATCHES "Makefiles")
      # CMake runs these commands itself, with no shell.
      set(ours "/bin/sh '${script}'")
    else()
      # The command's own shell reads the script, since no program can run a command that starts with NAME=value.
      string(REPLACE "$" "$$" ours ". '${script}' &&")
    endif()
    get_property(theirs ${ARGN} PROPERTY RULE_LAUNCH_${rule})
    string(FIND "${theirs}" "${ours}" position)
    if(position EQUAL -1 AND (ARGV0 STREQUAL "GLOBAL" OR NOT "${theirs}" STREQUAL ""))
      set_property(${ARGN} PROPERTY RULE_LAUNCH_${rule} "${ours} ${theirs}")
    endif()
  endforeach()
endfunction()

# A folder's or a target's launcher takes the place of the global launcher, so it needs the script too.
function(_minictk_launch_below folder)
  _minictk_launch_with_environment(DIRECTORY "${folder}")
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _minictk_launch_with_environment(TARGET "${target}")
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _minictk_launch_below("${subfolder}")
  endforeach()
endfunction()

# Starts the script with a check that stops the build if `minictk run` or MINICTK_CUDA selects another release.
function(_minictk_guard_release variable json)
  string(JSON release GET "${json}" MINICTK_RELEASE)
  string(JSON selected ERROR_VARIABLE is_default GET "${json}" MINICTK_SELECTED)
  # For the default release, a shell whose environment is only older than the lock file is no reason to stop.
  set(condition "[ \"\${MINICTK_RELEASE:-${release}}\" != ${release} ]")
  if(is_default)
    string(APPEND condition " && [ -n \"\${MINICTK_SELECTED:-}\" ]")
  endif()
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" minor ${release})
  string(REGEX MATCH "^[0-9]+" major ${release})
  set(${variable} "case \${MINICTK_CUDA:-} in
  '' | latest | auto | ${release} | ${minor} | ${major}.x | \"\${MINICTK_SET_MINICTK_CUDA:-}\") ;;
  *) MINICTK_RELEASE=$MINICTK_CUDA MINICTK_SELECTED=$MINICTK_CUDA ;;
esac
if ${condition}; then
  echo \"error: this build folder is for CUDA ${release}, but minictk has selected $MINICTK_RELEASE.\" \\
    'Use a build folder for each release, or configure this one again.' >&2
  exit 1
fi
${${variable}}" PARENT_SCOPE)
endfunction()

function(fetch_cuda_toolkit)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "VERSION;FILES" "COMPONENTS;WITH;TARGET_PLATFORMS;OPTIONS")
  set(wrong ${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES})
  list(REMOVE_ITEM wrong OPTIONS)
  if(wrong)
    message(FATAL_ERROR "fetch_cuda_toolkit() cannot use '${wrong}'. It takes VERSION, COMPONENTS, WITH, "
                        "TARGET_PLATFORMS, FILES and OPTIONS, each with a value.")
  endif()
  list(TRANSFORM arg_COMPONENTS PREPEND --components=)
  list(TRANSFORM arg_WITH PREPEND --with=)
  list(TRANSFORM arg_TARGET_PLATFORMS PREPEND --target-platform=)
  list(TRANSFORM arg_FILES PREPEND --files=)
  set(selection ${arg_VERSION} ${arg_COMPONENTS} ${arg_WITH} ${arg_TARGET_PLATFORMS} ${arg_FILES})

  if(MINICTK_EXECUTABLE)
    set(program "${MINICTK_EXECUTABLE}")
  else()
    find_program(_minictk_on_path minictk NO_CMAKE_FIND_ROOT_PATH)
    set(program "${_minictk_on_path}")
    unset(_minictk_on_path CACHE)  # a Python build's environment is gone by the next run
  endif()
  if(NOT program)
    _minictk_download(program)
  endif()

  set(files "${CMAKE_BINARY_DIR}/minictk-files")
  set(follows_project FALSE)
  if(DEFINED arg_VERSION)
    unset(ENV{MINICTK_CUDA})
  endif()
  _minictk_find_project(project)
  if(DEFINED arg_VERSION AND (NOT project OR NOT selection STREQUAL arg_VERSION))
    _minictk_require_usable("${CMAKE_BINARY_DIR}")
    # With a lock file, a later configure asks no source, and `13.x` stays the release that it was. Its name says
    # what it was made of, since CMake's cache is not saved when a configure is interrupted.
    string(SHA256 request "${selection};${arg_OPTIONS}")
    string(SUBSTRING ${request} 0 16 request)
    set(lock "${files}/${request}.lock")
    if(NOT EXISTS "${lock}")
      file(MAKE_DIRECTORY "${files}")
      _minictk_run(json "${program}" lock ${selection} --output "${lock}" ${arg_OPTIONS})
    endif()
    _minictk_run(json "${program}" install --lock "${lock}" --prefix "${CMAKE_BINARY_DIR}/cuda_toolkit" ${arg_OPTIONS})
  elseif(selection AND NOT DEFINED arg_VERSION)
    message(FATAL_ERROR "fetch_cuda_toolkit() needs a VERSION with those arguments. Or leave them out, and put "
                        "them in minictk.toml.")
  elseif(NOT DEFINED arg_VERSION AND NOT "$ENV{MINICTK_PREFIX}" STREQUAL "")
    _minictk_run(json "${program}" list)
  elseif(NOT project)
    message(FATAL_ERROR "There is no minictk.toml, and fetch_cuda_toolkit() has no VERSION. Give it one, or run "
                        "`minictk init VERSION` in ${CMAKE_CURRENT_SOURCE_DIR}.")
  else()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${project}/minictk.toml" "${project}/minictk.lock")
    if(DEFINED arg_VERSION)
      unset(ENV{MINICTK_PREFIX})
      list(APPEND arg_OPTIONS --cuda ${arg_VERSION})
    elseif("$ENV{MINICTK_RELEASE}" STREQUAL "")
      # A build that configures itself again may no longer have the environment of its first configure.
      set(ENV{MINICTK_SELECTED} "$CACHE{_MINICTK_SELECTED}")
    endif()
    _minictk_run(json "${program}" install ${arg_OPTIONS})
    set(follows_project TRUE)
  endif()

  string(JSON prefix GET "${json}" prefix)
  if(CMAKE_HOST_WIN32)
    string(REPLACE "\\" / prefix "${prefix}")
  endif()
  _minictk_require_usable("${prefix}")
  string(JSON components GET "${json}" components)

  # minictk learns from these variables which compilers the user has given to CMake.
  set(compilers "")
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND compilers "NVCC_CCBIN=${CMAKE_CUDA_HOST_COMPILER}")
  elseif("${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}" MATCHES "(-ccbin|--compiler-bindir)[ =]+([^ ]+)")
    list(APPEND compilers "NVCC_CCBIN=${CMAKE_MATCH_2}")
  endif()
  # From the second configure on, CMake's cache has a C++ compiler even if the user named none.
  if(NOT DEFINED CACHE{_MINICTK_GIVEN_CXX})
    set(given "$ENV{CXX}")
    if(CMAKE_CXX_COMPILER)
      set(given "${CMAKE_CXX_COMPILER}")
    endif()
    set(_MINICTK_GIVEN_CXX "${given}" CACHE INTERNAL "The C++ compiler of the first configure, if one was named")
  endif()
  if(_MINICTK_GIVEN_CXX)
    list(APPEND compilers "CXX=${_MINICTK_GIVEN_CXX}")
  endif()
  set(env "${CMAKE_COMMAND}" -E env ${compilers} "${program}" env --quiet)
  if(follows_project)
    list(APPEND env ${arg_OPTIONS})
  else()
    list(APPEND env --prefix "${prefix}")
  endif()
  _minictk_run(json ${env})
  if(NOT CMAKE_HOST_WIN32 AND CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    execute_process(COMMAND ${env} --shell sh WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" OUTPUT_VARIABLE script
                    ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
    # minictk leaves a compiler that the user named to the environment, which the build does not inherit.
    if(compilers MATCHES "^NVCC_CCBIN=([^;]+)")
      string(REPLACE "'" "'\\''" named "${CMAKE_MATCH_1}")
      string(APPEND script "export NVCC_CCBIN='${named}'\n")
    endif()
    if(follows_project AND NOT DEFINED arg_VERSION)
      _minictk_guard_release(script "${json}")
    endif()
    file(WRITE "${files}/env.sh" "${script}[ $# = 0 ] || exec \"$@\"\n")
    # At the end of the configure, the project has set its own launchers, such as ccache.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _minictk_launch_with_environment GLOBAL)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _minictk_launch_below "${CMAKE_SOURCE_DIR}")
  endif()
  unset(ENV{MINICTK_SELECTED})
  _minictk_apply("${json}")
  set(_MINICTK_SELECTED "$ENV{MINICTK_SELECTED}" CACHE INTERNAL "The project's release, unless that is its default")
  set(host_compiler "")
  if(NOT compilers MATCHES "^NVCC_CCBIN=" AND "$ENV{MINICTK_HOST_COMPILER}" MATCHES "^[^=]+=(.+)$")
    set(host_compiler "${CMAKE_MATCH_1}")
    set(CMAKE_CUDA_HOST_COMPILER "${host_compiler}" PARENT_SCOPE)
  endif()
  string(SHA256 toolkit "${prefix} ${components} ${host_compiler} ${CMAKE_CUDA_HOST_COMPILER}")
  # An interrupted configure can leave CMake's files and its cache with different toolkits, so each has a record.
  set(recorded "")
  if(EXISTS "${files}/toolkit")
    file(READ "${files}/toolkit" recorded)
  endif()
  if(NOT toolkit STREQUAL recorded OR NOT toolkit STREQUAL _MINICTK_TOOLKIT)
    _minictk_forget_toolkit("${prefix}")
    file(WRITE "${files}/toolkit" ${toolkit})
    set(_MINICTK_TOOLKIT ${toolkit} CACHE INTERNAL "The toolkit of the last configure")
    message(STATUS "Using the CUDA Toolkit in ${prefix}")
    if(host_compiler)
      message(STATUS "nvcc will use ${host_compiler}, not the default compiler")
    endif()
  endif()
  _minictk_follow_architectures()
  set(CUDAToolkit_ROOT "${prefix}" CACHE PATH "The toolkit that minictk installed" FORCE)
  # CMake takes nvcc's library folder for the system's, and would not tell built programs about it.
  set(CMAKE_BUILD_RPATH ${CMAKE_BUILD_RPATH} "${prefix}/lib64" PARENT_SCOPE)
  foreach(nvcc IN ITEMS "${prefix}/bin/nvcc" "${prefix}/bin/nvcc.exe")
    if(EXISTS "${nvcc}")
      set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "The compiler that minictk installed" FORCE)
    endif()
  endforeach()
endfunction()

function(_minictk_is_top_level_include out file)
  get_filename_component(name "${file}" NAME)
  get_property(is_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  set(${out} FALSE PARENT_SCOPE)
  if(CMAKE_PROJECT_TOP_LEVEL_INCLUDES MATCHES "(^|[/\\\\;])${name}(;|$)" AND NOT is_try_compile)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

_minictk_is_top_level_include(_minictk_fetches "${CMAKE_CURRENT_LIST_FILE}")
if(_minictk_fetches)
  fetch_cuda_toolkit()
endif()
cmake_policy(POP)
