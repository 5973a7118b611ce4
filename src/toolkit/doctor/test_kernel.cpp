#include "toolkit/doctor/test_kernel.hpp"

#include <algorithm>

#include "base/sys/file.hpp"
#include "base/text/text.hpp"
#include "detect/probe.hpp"
#include "model/catalog/compatibility.hpp"
#include "model/catalog/layout_rules.hpp"

namespace minictk::doctor {
namespace {

// cuda_fp16.h is included to test CCCL's headers, which it needs and a bare kernel does not.
constexpr std::string_view kernel_source = R"(#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <stdio.h>
__global__ void halve(float* value) { *value /= 2; }
int main() {
    float value = 84, *copy = 0;
    cudaDeviceProp gpu;
    cudaError_t error = cudaGetDeviceProperties(&gpu, 0);
    if (!error) error = cudaMalloc(&copy, sizeof value);
    if (!error) error = cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
    if (!error) halve<<<1, 1>>>(copy);
    if (!error) error = cudaGetLastError();
    if (!error) error = cudaMemcpy(&value, copy, sizeof value, cudaMemcpyDeviceToHost);
    if (error) printf("%s: %s", cudaGetErrorName(error), cudaGetErrorString(error));
    else if (value != 42) printf("it computed %g, not 42", value);
    else printf("%s", gpu.name);
    return error || value != 42;
}
)";

/// Returns a hint on how to get a compiler, for a machine that has none that the toolkit accepts.
Hint ways_to_a_compiler(const sys::Path& toolkit, const Variables& environment) {
    const auto bounds = detect::compiler_bounds(toolkit);
    if (bounds.gcc == 0) return "install a g++ that this CUDA supports";
    const auto newest = std::to_string(bounds.gcc);
    const auto command = gcc_install_command(detect::distribution(), bounds.gcc);
    Hint hint =
        "install GCC " + newest + " or an older one" + (command.empty() ? "" : " (`" + command + "`)");
    hint = hint | ("without root, use conda-forge's GCC (`micromamba create -n gcc -c conda-forge gxx=" +
                   newest + "`, and activate that environment)");
    const auto usual = detect::default_compiler(environment);
    for (const auto& series : compatibility().series) {
        if (usual && !usual->is_clang && usual->major <= series.newest_gcc && !bounds.admit(*usual))
            return hint | fmt::format("use CUDA {}, the oldest that accepts GCC {}", series.cuda.label(),
                                      usual->major);
    }
    return hint;
}

std::string first_lines(const std::string& output) {
    auto lines = split(output, "\r\n");
    lines.resize(std::min<std::size_t>(lines.size(), 4));
    return join(lines, " | ");
}

}  // namespace

std::string gcc_install_command(const std::string& distribution, std::uint64_t newest) {
    for (const auto& [systems, command, majors] : compatibility().gcc_packages) {
        const auto after = std::ranges::upper_bound(majors, newest);
        if (any_glob_matches(systems, distribution) && after != majors.begin())
            return replace_all(command, "{}", std::to_string(*(after - 1)));
    }
    return {};
}

std::string hint_at_msvc(const Version& cuda) {
    for (const auto& series : compatibility().series) {
        if (series.cuda != cuda.first(2) || !series.newest_msvc) continue;
        const auto& msvc = series.newest_msvc->label();
        return fmt::format(
            "run from a developer prompt with MSVC {} or older, such as that of Visual Studio {}", msvc,
            compatibility().visual_studio.at(msvc));
    }
    return "run from the developer prompt of a Visual Studio that this CUDA supports; minictk does not know "
           "which versions those are, but include/crt/host_config.h names them";
}

TestKernel::TestKernel(sys::Path nvcc, Version cuda, Variables environment)
    : nvcc_(std::move(nvcc)),
      cuda_(std::move(cuda)),
      environment_(std::move(environment)),
      folder_(sys::temporary_folder(environment_) / sys::unique_name()) {
    sys::make_folders(folder_.path());
    sys::write_file(folder_.path() / "kernel.cu", kernel_source);
}

sys::Finished TestKernel::build(std::vector<std::string> flags, std::string compiler,
                                const char* output) const {
    if (compiler.empty()) compiler = sys::variable(environment_, "CUDAHOSTCXX");
    if (!compiler.empty()) flags.insert(flags.end(), {"-ccbin", compiler});
    flags.insert(flags.end(),
                 {sys::text(folder_.path() / "kernel.cu"), "-o", sys::text(folder_.path() / output)});
    return sys::run_captured(nvcc_, flags, environment_);
}

std::string TestKernel::host_compiler() const {
    // Which variables nvcc reads depends on its version, so a dry run of nvcc shows the compiler. The first
    // step that it prints is `#$ COMPILER ... -E ...`.
    auto name = sys::variable(environment_, "CUDAHOSTCXX");
    for (const auto& line : split(build({"--dryrun"}).output, "\r\n")) {
        if (!name.empty() || !line.starts_with("#$ ") || line.find(" -E ") == std::string::npos) continue;
        name = replace_all(line.substr(3, line.find(" -") - 3), "\"", "");
    }
    if (name.empty()) name = sys::on_windows ? "cl" : "gcc";
    const auto program = sys::find_program(name, environment_);
    if (!program) return name;
    const auto banner = split(sys::run_captured(*program, {"--version"}, environment_).output, "\r\n");
    return banner.empty() ? sys::text(*program)
                          : fmt::format("{}, which is {}", sys::text(*program), banner.front());
}

Hint TestKernel::hint_at_another_compiler() const {
    if (sys::on_windows) return hint_at_msvc(cuda_);
    for (const auto& found : detect::installed_compilers(environment_)) {
        const auto compiler = sys::text(found.path);
        if (build({}, compiler, "other").exit_code != 0) continue;
        // NVCC_CCBIN would be shorter, but older releases ignore it. CMake reads CUDAHOSTCXX.
        return fmt::format("{0} works: export NVCC_PREPEND_FLAGS='-ccbin {0}' CUDAHOSTCXX='{0}'", compiler);
    }
    return hint::because("no compiler on this machine works with it",
                         ways_to_a_compiler(nvcc_.parent_path().parent_path(), environment_));
}

Finding TestKernel::compile() const {
    const auto problem = [](std::string text, Hint hint) {
        return Finding{.check = "compile",
                       .state = Finding::State::problem,
                       .text = std::move(text),
                       .remedies = std::move(hint)};
    };
    const auto [exit_code, output] = build({});
    const auto compiler = host_compiler();
    if (exit_code == 0)
        return {.check = "compile", .text = "nvcc compiles and links a small kernel with " + compiler};
    for (const char* phrase : {"unsupported gnu version", "unsupported clang version",
                               "unsupported microsoft visual studio version"}) {
        if (const auto line = detect::line_with(output, phrase); !line.empty()) {
            return problem(fmt::format("the host compiler is too new for this CUDA: it tried {}: {}",
                                       compiler, line.substr(0, line.find(" The nvcc flag"))),
                           hint_at_another_compiler());
        }
    }
    if (!detect::line_with(output, "failed to preprocess host compiler").empty() ||
        !detect::line_with(output, "cannot find compiler").empty())
        return problem("nvcc finds no working host compiler: it tried " + compiler,
                       hint_at_another_compiler());
    return problem(fmt::format("nvcc cannot build a small kernel with {}: {}", compiler, first_lines(output)),
                   "fix any problem above first");
}

Finding TestKernel::link_for(Platform target) const {
    const auto& rules = layout_rules(target);
    for (const auto& name : rules.cross_compilers) {
        const auto compiler = sys::find_program(name, environment_);
        if (!compiler) continue;
        const auto [exit_code, output] = build({"-target-dir", rules.targets}, sys::text(*compiler), "cross");
        const auto what = fmt::format("a small kernel for {} with {}", target.name, sys::text(*compiler));
        if (exit_code == 0) return {.check = "cross", .text = "nvcc links " + what};
        return {.check = "cross",
                .state = Finding::State::problem,
                .text = fmt::format("nvcc cannot link {}: {}", what, first_lines(output)),
                .remedies = fmt::format("check that this CUDA supports that compiler, and that `minictk "
                                        "list` shows cuda_cudart for {}",
                                        target.name)};
    }
    return {.check = "cross",
            .state = Finding::State::skipped,
            .text = fmt::format(
                "no compiler for {} was found{}", target.name,
                rules.cross_compilers.empty() ? "" : ", such as " + rules.cross_compilers.front())};
}

Finding TestKernel::run() const {
    // Native code for this GPU runs even on a driver that is too old for the toolkit's PTX. An nvcc that is
    // older than the GPU cannot make native code, and then the earlier build with PTX is run instead.
    const auto* name = build({"-arch=native"}, {}, "native").exit_code == 0 ? "native" : "kernel";
    const auto program = sys::find_program(sys::text(folder_.path() / name), environment_);
    if (!program)
        return {.check = "run",
                .state = Finding::State::skipped,
                .text = "programs cannot be run in " + sys::text(folder_.path().parent_path())};
    const auto [exit_code, output] = sys::run_captured(*program, {}, environment_);
    if (exit_code == 0)
        return {.check = "run", .text = "the kernel runs and gives the right result on " + output};
    for (const char* no_gpu : {"cudaErrorNoDevice", "cudaErrorInsufficientDriver", "cudaErrorStubLibrary"}) {
        if (!output.starts_with(no_gpu)) continue;
        return {.check = "run",
                .state = Finding::State::warning,
                .text = "the driver answers, but a program finds no GPU: " + output,
                .remedies =
                    "check CUDA_VISIBLE_DEVICES, that a container was given the GPU, and that no stubs are "
                    "on LD_LIBRARY_PATH"};
    }
    return {.check = "run",
            .state = Finding::State::problem,
            .text = "the kernel fails on the GPU: " + output,
            .remedies =
                "check that this release of CUDA supports the GPU, and that the GPU's memory is not full"};
}

}  // namespace minictk::doctor
