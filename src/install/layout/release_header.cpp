#include "base/text/text.hpp"
#include "install/layout/generated.hpp"

// Headers that stop a build which uses another CUDA than the toolkit's, and would otherwise report nothing.
namespace minictk::layout {
namespace {

/// A Makefile may name /usr/local/cuda, and a build folder may remember another compiler. But every nvcc
/// reads NVCC_APPEND_FLAGS, whoever starts it, so each can be made to include this header.
std::string nvcc_check(const Version& cuda) {
    return fmt::format(R"(/* Written by minictk. It stops any nvcc but that of CUDA {0}.{1}. */
#if defined __CUDACC_VER_MAJOR__ && (__CUDACC_VER_MAJOR__ != {0} || __CUDACC_VER_MINOR__ != {1})
#define MINICTK_TEXT(words) #words
#define MINICTK_PRAGMA(words) _Pragma(MINICTK_TEXT(words))
#define MINICTK_STOP(words) MINICTK_PRAGMA(GCC error MINICTK_TEXT(words))
MINICTK_STOP(this build runs the nvcc of CUDA __CUDACC_VER_MAJOR__.__CUDACC_VER_MINOR__ but minictk has CUDA {2})
#error "Give the build the nvcc in $CUDA_HOME/bin: set its own variable for CUDA's folder and run make clean, or configure it again (cmake --fresh -B FOLDER). To allow another nvcc, start minictk with MINICTK_ALLOW_OTHER_NVCC=1."
#elif defined CUDART_VERSION && CUDART_VERSION / 10 != {0} * 100 + {1}
#error "This build has the headers of another CUDA than {2}. Configure it again (cmake --fresh -B FOLDER, meson setup --wipe FOLDER), or take that CUDA out of its -I flags. To allow this, start minictk with MINICTK_ALLOW_OTHER_NVCC=1."
#endif
)",
                       cuda.number(0), cuda.number(1), cuda.label());
}

/// Says which release is selected. It is found only through CPATH. `#ident` puts the release into each object
/// file, and from there into each program, so that minictk can later tell which release built the file.
std::string selected_header(const Version& cuda) {
    return fmt::format(R"(/* Written by minictk. */
#pragma GCC system_header
#if !defined MINICTK_SELECTED_CUDA && !defined __ASSEMBLER__
#ident "{}{}"
#endif
#define MINICTK_SELECTED_CUDA {}
)",
                       build_stamp, cuda.label(), cuda.number(0) * 100 + cuda.number(1));
}

/// A project with several releases has a toolkit for each, and a build may name the wrong toolkit's `include`
/// to a C compiler, which reads no variable for flags. But GCC and glibc include <stdc-predef.h> in every
/// file, from the first folder that has it. So each toolkit checks there that it is the selected toolkit.
std::string include_folder_check(const Version& cuda) {
    return fmt::format(
        R"(/* Written by minictk. It stops a build that uses this folder while another release is selected. */
#pragma GCC system_header
#ifdef __has_include
#if __has_include(<minictk-selected.h>)
#include <minictk-selected.h>
#if MINICTK_SELECTED_CUDA != {}
#error "This build uses the headers of CUDA {}, but minictk has selected another release. Use a build folder for each release, or configure this one again. In a Makefile, name $CUDA_HOME and not a fixed path."
#endif
#endif
#if __has_include_next(<stdc-predef.h>)
#include_next <stdc-predef.h>
#endif
#else
#include_next <stdc-predef.h>
#endif
)",
        cuda.number(0) * 100 + cuda.number(1), cuda.label());
}

}  // namespace

std::map<RelativePath, std::string> release_headers(const Version& cuda, const Tree& tree) {
    std::map<RelativePath, std::string> headers{
        {RelativePath(release_header_path), nvcc_check(cuda)},
        {RelativePath(selected_header_folder) / "minictk-selected.h", selected_header(cuda)}};
    if (tree.contains(RelativePath("include/cuda_runtime_api.h")))
        headers[RelativePath("include/stdc-predef.h")] = include_folder_check(cuda);
    return headers;
}

}  // namespace minictk::layout
