#include "base/text/text.hpp"
#include "install/layout/generated.hpp"
#include "model/catalog/compatibility.hpp"

// glibc 2.41 and later declare some of CUDA's math functions with `noexcept`, which older releases of CUDA
// lack, and then no .cu file compiles. nvcc searches the toolkit's `include` first, so a header there can
// stand in front of glibc's.
namespace minictk::layout {
namespace {

std::string math_header(const std::vector<std::string>& functions) {
    std::string renames;
    std::string undoings;
    for (const auto& name : functions) {
        // glibc pastes each function's name into the name of a `__DECL_SIMD_` macro, which says whether the
        // function has a vector form. So the new names need such macros too.
        renames += fmt::format(
            "#define {0} __glibc_{0}\n#define __DECL_SIMD___glibc_{0}\n#define __DECL_SIMD___glibc_{0}f\n",
            name);
        undoings += fmt::format("#undef {}\n", name);
    }
    return fmt::format(
        R"(/* Written by minictk. This release of CUDA and glibc 2.41 or later disagree on how to declare
   {}. For nvcc, glibc's double and float forms get other names, so that CUDA's are used.
   Any other compiler just gets glibc's header. <math.h> includes it once for each precision. */
#pragma GCC system_header
#if defined __NVCC__ && defined __CUDACC__ && __GLIBC_MINOR__ >= 41 && \
    !__MATH_DECLARING_FLOATN && !defined __MATH_DECLARE_LDOUBLE
{}#include_next <bits/mathcalls.h>
{}#else
#include_next <bits/mathcalls.h>
#endif
)",
        join(functions, ", "), renames, undoings);
}

}  // namespace

std::map<RelativePath, std::string> math_headers(Platform platform, const InstalledComponents& components) {
    std::map<RelativePath, std::string> headers;
    for (const auto& [artifact, exclude, files] : components) {
        std::vector<std::string> functions;
        for (const auto& [name, mended_in] : compatibility().glibc_clashes) {
            if (artifact.release.product == cuda_product && artifact.release.version < mended_in)
                functions.push_back(name);
        }
        if (functions.empty() || platform.is_windows()) continue;
        for (const auto& file : files) {
            if (file.entry.path.str().ends_with("include/crt/math_functions.h"))
                headers[file.entry.path.parent().parent() / "bits/mathcalls.h"] = math_header(functions);
        }
    }
    return headers;
}

}  // namespace minictk::layout
