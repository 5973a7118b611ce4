#include "base/text/text.hpp"
#include "install/layout/generated.hpp"

// A Makefile that names /usr/local/cuda, or a build folder that remembers another compiler, would silently
// build with a CUDA other than the locked release. But every nvcc reads NVCC_APPEND_FLAGS, whatever starts
// it. So that variable can make each nvcc include this header, which stops the build if the version is wrong.
namespace minictk::layout {

std::string release_header(const Version& cuda) {
    return fmt::format(R"(/* Written by minictk. It stops any nvcc but that of CUDA {0}.{1}. */
#if defined __CUDACC_VER_MAJOR__ && (__CUDACC_VER_MAJOR__ != {0} || __CUDACC_VER_MINOR__ != {1})
#define MINICTK_TEXT(words) #words
#define MINICTK_PRAGMA(words) _Pragma(MINICTK_TEXT(words))
#define MINICTK_STOP(words) MINICTK_PRAGMA(GCC error MINICTK_TEXT(words))
MINICTK_STOP(this build runs the nvcc of CUDA __CUDACC_VER_MAJOR__.__CUDACC_VER_MINOR__ but minictk has CUDA {2})
#error "Give the build the nvcc in $CUDA_HOME/bin: set its own variable for CUDA's folder and run make clean, or configure it again (cmake --fresh). To allow another nvcc, start minictk with MINICTK_ALLOW_OTHER_NVCC=1."
#endif
)",
                       cuda.number(0), cuda.number(1), cuda.label());
}

}  // namespace minictk::layout
