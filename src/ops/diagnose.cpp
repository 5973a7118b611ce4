#include <algorithm>
#include <set>

#include "ops/api.hpp"
#include "prefix/disk.hpp"
#include "sys/file.hpp"
#include "sys/machine.hpp"
#include "sys/process.hpp"
#include "text/text.hpp"

namespace minictk {
namespace {

using State = Finding::State;

// cuda_fp16.h is there because it needs CCCL's headers, which a bare kernel can do without.
constexpr std::string_view kernel = R"(#include <cuda_fp16.h>
#include <cuda_runtime.h>
__global__ void halve(float* value) { *value /= 2; }
int main() {
    halve<<<1, 1>>>(nullptr);
    return cudaDeviceSynchronize();
}
)";

Finding check_files(const sys::Path& root, const Receipt& receipt, const Reporter& reporter) {
    prefix::Disk disk(root, receipt, reporter);
    std::vector<std::string> damaged;
    for (const auto& [path, entry] : disk.listed()) {
        if (!disk.seems_intact(entry)) damaged.push_back(path.str());
    }
    if (damaged.empty())
        return {.check = "files",
                .state = State::ok,
                .text = fmt::format("all {} files are in place", disk.listed().size())};
    return {.check = "files",
            .state = State::problem,
            .text = "changed or missing: " + join_some(damaged),
            .hint = "run `minictk verify --repair`"};
}

std::string add_hint(const Receipt& receipt, const std::string& components) {
    return fmt::format("run `minictk install {} --mode add -c {}` on this prefix", receipt.cuda.label(),
                       components);
}

Finding check_components(const Receipt& receipt) {
    std::set<formats::ComponentId> missing;
    for (const auto& [artifact, exclude, files] : receipt.components) {
        for (const auto& need : artifact.needs) missing.emplace(need, formats::component_id(artifact).second);
    }
    for (const auto& component : receipt.components) missing.erase(formats::component_id(component.artifact));
    if (missing.empty())
        return {.check = "components", .state = State::ok, .text = "every component has those that it needs"};
    std::vector<std::string> gaps;
    std::vector<std::string> names;
    for (const auto& id : missing) {
        gaps.push_back(
            fmt::format("{} (needed by {})", id.first, join(ops::dependents(receipt.components, id), ", ")));
        names.push_back(id.first);
    }
    return {.check = "components",
            .state = State::problem,
            .text = "missing component: " + join(gaps, ", "),
            .hint = add_hint(receipt, join(names, ","))};
}

/// The first line that has `phrase`, in any case, from there on.
std::string line_with(const std::string& output, std::string_view phrase) {
    const auto at = lowercase(output).find(phrase);
    return at == std::string::npos ? "" : std::string(trim(output.substr(at, output.find('\n', at) - at)));
}

Finding explain_failure(const std::string& output) {
    for (const char* phrase : {"unsupported gnu version", "unsupported clang version",
                               "unsupported microsoft visual studio version"}) {
        if (const auto line = line_with(output, phrase); !line.empty()) {
            return {
                .check = "compile",
                .state = State::problem,
                .text = "the host compiler is too new for this CUDA: " +
                        line.substr(0, line.find(" The nvcc flag")),
                .hint =
                    "install an older one and name it with nvcc's -ccbin or NVCC_CCBIN, or use a newer CUDA"};
        }
    }
    if (!line_with(output, "failed to preprocess host compiler").empty() ||
        !line_with(output, "cannot find compiler").empty()) {
        return {.check = "compile",
                .state = State::problem,
                .text = "nvcc finds no working host compiler",
                .hint = sys::on_windows ? "run from a Visual Studio developer prompt"
                                        : "install g++, or name a compiler with NVCC_CCBIN"};
    }
    auto lines = split(output, "\r\n");
    lines.resize(std::min<std::size_t>(lines.size(), 4));
    return {.check = "compile",
            .state = State::problem,
            .text = "nvcc cannot build a small kernel: " + join(lines, " | "),
            .hint = "mend any problem above first"};
}

Finding check_compiler(const sys::Path& root, const Receipt& receipt, const Variables& environment) {
    if (receipt.platform.name != sys::host_platform()) {
        return {.check = "compile",
                .state = State::skipped,
                .text = fmt::format("a {} toolkit cannot compile on this machine", receipt.platform.name)};
    }
    const auto nvcc = sys::find_program(sys::text(root / "bin" / "nvcc"), environment);
    if (!nvcc)
        return {.check = "compile",
                .state = State::problem,
                .text = "missing component: cuda_nvcc, so nothing can be compiled",
                .hint = add_hint(receipt, "cuda_nvcc")};

    const sys::Temporary folder(sys::temporary_folder(environment) / sys::unique_name());
    sys::make_folders(folder.path());
    sys::write_file(folder.path() / "kernel.cu", kernel);
    const auto finished = sys::run_captured(
        *nvcc, {sys::text(folder.path() / "kernel.cu"), "-o", sys::text(folder.path() / "kernel")},
        Toolkit({.prefix = root}).environment().applied_to(environment));
    return finished.exit_code == 0 ? Finding{.check = "compile",
                                             .state = State::ok,
                                             .text = "nvcc compiles and links a small kernel"}
                                   : explain_failure(finished.output);
}

Finding check_driver(const Receipt& receipt, const Variables& environment) {
    const auto smi = sys::find_program("nvidia-smi", environment);
    const auto words =
        split(smi ? line_with(sys::run_captured(*smi, {}, environment).output, "cuda version:") : "", " |");
    const auto supported = words.size() > 2 ? Version::parse(words[2]) : std::nullopt;
    if (!supported)
        return {.check = "driver",
                .state = State::skipped,
                .text = "no NVIDIA driver was found; it is needed to run programs, not to build them"};
    // Within one major, a program runs on an older driver too.
    if (supported->number(0) >= receipt.cuda.number(0)) {
        return {.check = "driver",
                .state = State::ok,
                .text = fmt::format("the driver supports CUDA {}", supported->label())};
    }
    return {.check = "driver",
            .state = State::problem,
            .text = fmt::format("the driver is too old: it supports CUDA {}, and this is {}",
                                supported->label(), receipt.cuda.label()),
            .hint = fmt::format("upgrade the driver, or install CUDA {}.x", supported->number(0))};
}

}  // namespace

std::vector<Finding> Toolkit::diagnose(const Variables& variables) const {
    const Reporter reporter(observer_);
    const auto receipt = ops::peek_receipt(prefix(), reporter);
    std::vector<Finding> findings{check_files(prefix(), receipt, reporter), check_components(receipt),
                                  check_compiler(prefix(), receipt, variables),
                                  check_driver(receipt, variables)};
    reporter.check();
    return findings;
}

}  // namespace minictk
