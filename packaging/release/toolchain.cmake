# Builds a stripped, self-contained program against the libraries that scripts/release has built.
# Use the copy in build/static/TARGET/, which has compiler.cmake and the libraries beside it.

include("${CMAKE_CURRENT_LIST_DIR}/compiler.cmake")

# CMake's find modules know neither what a static library needs in turn nor how its header must be
# read, so both are given to every target. The linker takes only what is used.
set(CURL_NO_CURL_CMAKE ON)
set(CMAKE_CXX_FLAGS_INIT "-DCURL_STATICLIB -DLIBARCHIVE_STATIC -DLZMA_API_STATIC")
set(_libraries "${CMAKE_CURRENT_LIST_DIR}/libraries")
set(_needed "\"${_libraries}/zlib/lib/libz.a\"")

if(CMAKE_SYSTEM_NAME STREQUAL "Windows")
  foreach(_dll advapi32 bcrypt crypt32 iphlpapi ole32 secur32 shell32 user32 uuid ws2_32)
    string(APPEND _needed " -l${_dll}")
  endforeach()
  # 8 MiB for every thread, as glibc gives.
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-s -Wl,--gc-sections -Wl,--stack,8388608")
else()
  string(APPEND _needed " \"${_libraries}/openssl/lib/libssl.a\" \"${_libraries}/openssl/lib/libcrypto.a\"")
  string(APPEND _needed " \"${_libraries}/mimalloc/new.o\" \"${_libraries}/mimalloc/mimalloc.o\"")
  # musl gives a thread 128 KiB unless the program's header asks for more; this is glibc's 8 MiB.
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-s -Wl,--gc-sections -static -Wl,-z,stack-size=8388608")
endif()

set(CMAKE_CXX_STANDARD_LIBRARIES "${_needed}" CACHE STRING "What the static libraries need" FORCE)
