#include "base/sys/machine.hpp"
#include "model/catalog/compatibility.hpp"
#include "toolkit/environment/activate.hpp"

namespace minictk::environment {
namespace {

struct HostCompiler {
    std::string path;
    std::string why = {};  ///< why nvcc's default is unusable; empty if the user named this compiler
};

/// Returns true if the compiler can link a program. The test takes a good part of a second, so the cache
/// remembers a success.
bool links(const detect::Compiler& compiler, const Variables& variables, const sys::Path& cache_dir) {
    const auto file = sys::status(sys::real_path(compiler.path));
    const auto fact =
        fmt::format("{} of {} bytes, from {}, links", sys::text(compiler.path), file.size, file.mtime);
    const Reporter silent;
    cache::Cache cache(cache_dir, {}, silent);
    if (!cache_dir.empty() && cache.recall(fact)) return true;
    if (!detect::links_a_program(compiler, variables)) return false;
    if (!cache_dir.empty()) cache.remember(fact);
    return true;
}

std::optional<HostCompiler> host_compiler_for(const toolkit::Job& job, const toolkit::OpenToolkit& toolkit,
                                              bool for_torch, const Variables& variables,
                                              const Reporter& reporter) {
    if (auto named = sys::variable(variables, "NVCC_CCBIN"); !named.empty()) return HostCompiler{named};
    const auto bounds = detect::compiler_bounds(toolkit.folder);
    if (bounds.gcc == 0) return std::nullopt;
    const auto usual = detect::default_compiler(variables);
    const bool is_usual_fine = usual && bounds.admit(*usual);
    // CMake reads CUDAHOSTCXX, but a bare nvcc does not.
    if (const auto named = split(sys::variable(variables, "CUDAHOSTCXX"), " "); !named.empty())
        return is_usual_fine ? std::nullopt : std::optional(HostCompiler{named.front()});
    const auto users = detect::users_compiler(variables);
    if (users && users->major != 0 && bounds.admit(*users)) return HostCompiler{sys::text(users->path)};
    const auto refused = for_torch && users && users->major != 0 ? users : usual;
    if (refused && bounds.admit(*refused)) return std::nullopt;
    const auto why =
        refused ? fmt::format("CUDA {} accepts GCC up to {}, and {} is {}", toolkit.receipt.cuda.label(),
                              bounds.gcc, sys::text(refused->path), refused->major)
                : "there is no gcc on PATH";
    for (const auto& compiler : detect::installed_compilers(variables)) {
        if (compiler.major != 0 && bounds.admit(compiler) &&
            links(compiler, variables, job.settings.cache_dir))
            return HostCompiler{sys::text(compiler.path), why};
    }
    if (refused)
        reporter.warn(
            fmt::format("nvcc has no compiler to use: {}; `minictk doctor` shows how to fix this", why));
    return std::nullopt;
}

}  // namespace

// CUDAHOSTCXX is never set, since CMake lets it win over the user's CMAKE_CUDA_HOST_COMPILER.
void choose_host_compiler(const toolkit::Job& job, const toolkit::OpenToolkit& toolkit, bool for_torch,
                          const Variables& variables, const Reporter& reporter, Activation& activation) {
    const auto flags =
        sys::variable(variables, "NVCC_PREPEND_FLAGS") + sys::variable(variables, "NVCC_APPEND_FLAGS");
    const bool reads_variable = toolkit.receipt.cuda >= compatibility().reads_nvcc_ccbin_from;
    if (variables.empty() || toolkit.receipt.platform.name != sys::host_platform() ||
        !sys::is_present(toolkit.folder / "bin" / "nvcc") || flags.find("-ccbin") != std::string::npos ||
        flags.find("--compiler-bindir") != std::string::npos ||
        (reads_variable && !sys::variable(variables, "NVCC_CCBIN").empty()))
        return;
    const auto chosen = host_compiler_for(job, toolkit, for_torch, variables, reporter);
    if (!chosen || chosen->path.find(' ') != std::string::npos) return;
    const auto setting = (reads_variable ? "NVCC_CCBIN=" : "-ccbin=") + chosen->path;
    activation[host_compiler_variable].value = setting;
    if (reads_variable) activation["NVCC_CCBIN"].value = chosen->path;
    if (!reads_variable) activation["NVCC_PREPEND_FLAGS"].front = {setting};
    if (chosen->why.empty()) return;
    // Objects from two compilers may need different versions of the C++ library, so the rest of the build
    // uses the chosen compiler too.
    if (for_torch || sys::variable(variables, "CXX").empty()) activation["CXX"].value = chosen->path;
    if (const auto c = detect::c_compiler_beside(sys::native(chosen->path));
        c && (for_torch || sys::variable(variables, "CC").empty()))
        activation["CC"].value = sys::text(*c);
    if (setting != sys::variable(job.settings.variables, host_compiler_variable))
        reporter.note(fmt::format("nvcc will use {}: {}", chosen->path, chosen->why));
}

}  // namespace minictk::environment
