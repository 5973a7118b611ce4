#include "toolkit/environment/activate.hpp"

#include <algorithm>
#include <set>

#include "install/layout/generated.hpp"
#include "install/layout/placement.hpp"
#include "model/catalog/layout_rules.hpp"
#include "resolve/fit.hpp"
#include "toolkit/builds/builds.hpp"

namespace minictk::environment {
namespace {

void add_linux_paths(Activation& activation, const sys::Path& root, const Receipt& receipt, bool stubs,
                     const Variables& variables) {
    std::vector<std::string> libraries{sys::text(root / "lib64")};
    if (stubs) {
        // The loader looks for `libcuda.so.1`. That name has its own folder, because builds put `lib64/stubs`
        // into RPATHs, where it would hide the real driver.
        const auto folder = root / "driver-stubs";
        if (sys::list(folder).empty()) {
            const bool has_cudart = std::ranges::any_of(
                receipt.components, [](const auto& one) { return one.artifact.label() == "cuda_cudart"; });
            throw failed(
                fmt::format("{} has no stub of the driver", sys::text(root)),
                has_cudart
                    ? hint::because(
                          "it was left out of cudart",
                          hint::run("run {}", "install " + receipt.cuda.label() + " --mode add -c cudart") |
                              hint::set("use {} and do not exclude lib64/stubs", "--files", "build"))
                    : hint::because("the stub is part of cudart", hint::add_component("cudart")));
        }
        libraries.push_back(sys::text(folder));
        activation["LIBRARY_PATH"].front = {sys::text(root / "lib64"), sys::text(root / "lib64" / "stubs")};
    }
    if (sys::is_present(root / "nvvm" / "lib64")) libraries.push_back(sys::text(root / "nvvm" / "lib64"));
    // A forward-compatibility package works only with a driver that is older than the toolkit.
    for (const auto& folder : layout_rules(receipt.platform).newer_drivers) {
        if (sys::is_present(root / folder) && detect::find_machine(variables).cuda < receipt.cuda.first(2))
            libraries.push_back(sys::text(root / folder));
    }
    activation["LD_LIBRARY_PATH"].front = libraries;

    std::set<std::string> folders;
    for (const auto& [artifact, exclude, files] : receipt.components) {
        for (const auto& file : files) {
            if (layout::is_pkg_config(file.entry, receipt.platform))
                folders.insert(sys::text(sys::below(root, file.entry.path.parent())));
        }
    }
    if (!folders.empty()) activation["PKG_CONFIG_PATH"].front = {folders.begin(), folders.end()};
}

/// Returns the path for use in a variable of flags, in double quotes if it needs them. Such flags pass
/// through shells, make and nvcc, which all expand some characters even in quotes. Returns nothing for a path
/// with such a character.
std::optional<std::string> as_flag_value(const sys::Path& path) {
    const auto text = sys::text(path);
    if (text.find_first_of("\"'`$\\#") != std::string::npos) return std::nullopt;
    return text.find_first_of(" ,;&|<>()*?[]{}!~") == std::string::npos ? text : '"' + text + '"';
}

/// Lets programs link against the driver on a machine that has no driver. Neither LIBRARY_PATH nor LDFLAGS
/// has any effect when a program runs.
void add_link_stubs(Activation& activation, const sys::Path& root, const Variables& variables) {
    if (!sys::is_present(root / "driver-stubs")) return;
    if (activation["LIBRARY_PATH"].front.empty())
        activation["LIBRARY_PATH"].back = {sys::text(root / "lib64" / "stubs")};
    // -rpath-link lets the linker find the driver for a library that depends on it. It is set only on a
    // machine with no driver, since setting LDFLAGS overrides a Makefile's `LDFLAGS ?=`. It uses -Xlinker
    // because nvcc understands that flag, and not -Wl.
    if (const auto folder = as_flag_value(root / "driver-stubs");
        folder && !detect::has_driver_library(variables))
        activation["LDFLAGS"].back = {"-Xlinker -rpath-link=" + *folder};
}

/// Turns on the checks of layout/release_header.cpp. The check for C compilers is only for projects that use
/// several releases.
void add_release_checks(Activation& activation, const sys::Path& root, bool has_several,
                        const Variables& variables) {
    const auto header = root / layout::release_header_path;
    const auto allowed = lowercase(trim(sys::variable(variables, "MINICTK_ALLOW_OTHER_NVCC")));
    if (!sys::is_present(header) || is_among(allowed, {"1", "true", "yes", "on"})) return;
    if (has_several) activation["CPATH"].back = {sys::text(root / layout::selected_header_folder)};
    const auto value = as_flag_value(header);
    if (!value && !sys::is_present(root / "bin" / "nvcc")) return;
    if (!value) {
        throw failed(fmt::format("nvcc cannot be given the path {}, which has a quote or one of $ \\ #",
                                 sys::text(header)),
                     Hint("move the project or the cache to another folder") |
                         "turn off the check for another nvcc with MINICTK_ALLOW_OTHER_NVCC=1");
    }
    activation["NVCC_APPEND_FLAGS"].back = {"--pre-include=" + *value};
    // ccache ignores NVCC_APPEND_FLAGS, and would reuse objects that another nvcc compiled without the check.
    const auto hashed = sys::variable(variables, "CCACHE_EXTRAFILES");
    activation["CCACHE_EXTRAFILES"].value = (hashed.empty() ? "" : hashed + ':') + sys::text(header);
}

void add_windows_paths(Activation& activation, const sys::Path& root, const Receipt& receipt) {
    activation[fmt::format("CUDA_PATH_V{}_{}", receipt.cuda.number(0), receipt.cuda.number(1))].value =
        sys::text(root);
    const auto libraries = root / "bin" / layout_rules(receipt.platform).arch;
    if (sys::status(libraries).is_folder()) activation["PATH"].front.push_back(sys::text(libraries));
}

/// Returns a value of the project's `[env]`, adjusted to the selected toolkit. The value may have paths into
/// the project's link or its own copy, which hold the default release. If another toolkit is selected, those
/// paths are redirected to it.
std::string with_selected_toolkit(std::string value, const toolkit::Job& job, const sys::Path& root) {
    const auto link = std::string(state_folder) + "/cuda";
    // A value that is a path from the project's folder is made absolute, so that it works in any folder.
    const bool is_path = (value + '/').starts_with(link + '/');
    if (job.location.is_projects() && job.selected == toolkit::Job::Selected::default_release)
        return is_path ? sys::text(root) + value.substr(link.size()) : value;
    const auto is_whole_path = [&](std::size_t start, std::size_t end) {
        const std::string separators = " =:;,\"'";
        const auto before = ' ' + value.substr(0, start);
        return (separators.find(before.back()) != std::string::npos || before.ends_with("-I") ||
                before.ends_with("-L")) &&
               (end == value.size() || (separators + '/').find(value[end]) != std::string::npos);
    };
    const auto selected = sys::text(root);
    for (const auto& name : {link, sys::text(job.project->prefix)}) {
        for (const auto& usual : {sys::text(job.project->folder() / name), "./" + name, name}) {
            for (auto at = value.find(usual); at != std::string::npos; at = value.find(usual, at + 1)) {
                if (!is_whole_path(at, at + usual.size())) continue;
                value.replace(at, usual.size(), selected);
                at += selected.size() - 1;
            }
        }
    }
    return value;
}

}  // namespace

void require_fit_for_a_search_path(const std::string& folder, std::string_view what) {
    if (is_plain_text(folder) && folder.find(sys::path_separator) == std::string::npos) return;
    throw failed(fmt::format("{} cannot go on PATH: it has a '{}' or a control character", folder,
                             sys::path_separator),
                 fmt::format("move {} to another folder", what));
}

Activation activate(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options) {
    const Reporter silent;
    const auto& reporter = options.is_trial ? silent : job.reporter;
    const auto& [root, receipt, leases] = toolkit;
    require_fit_for_a_search_path(sys::text(root), "the toolkit");
    Activation activation{.toolkits = {root}};
    activation["PATH"].front = {sys::text(root / "bin")};
    for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"})
        activation[name].value = sys::text(root);
    activation["MINICTK_RELEASE"].value = receipt.cuda.label();
    for (const auto& [name, value] : job.selection_variables()) activation[name].value = value;
    const auto* needs = options.is_trial ? nullptr : job.facts.needs();
    if (const auto gpus = options.is_trial || (needs != nullptr && !needs->python)
                              ? std::vector<Gpu>()
                              : job.gpus_for(receipt.cuda);
        !gpus.empty()) {
        activation["CUDAARCHS"].value = spec::cmake_architectures(gpus);
        activation["TORCH_CUDA_ARCH_LIST"].value = spec::torch_architectures(gpus);
    }
    resolve::warn_of_misfits({{std::string(cuda_product), receipt.cuda, {}}}, receipt.platform,
                             job.facts.described(receipt.platform), reporter);
    auto variables = deactivated(job.settings.variables);
    for (const auto& [name, value] : job.project ? job.project->variables : Variables())
        activation[name].value = variables[name] = with_selected_toolkit(value, job, root);

    if (needs != nullptr) {
        if (const auto misfit = needs->misfit(receipt.cuda); !misfit.empty())
            throw bad_usage(
                misfit, hint::change("leave out {}, so that minictk installs the right toolkit", "--prefix"));
        if (needs->python && !needs->python->programs.empty()) {
            require_fit_for_a_search_path(sys::text(needs->python->programs), "the environment");
            activation["PATH"].front.push_back(sys::text(needs->python->programs));
        }
    }
    if (job.project && !options.is_trial && (needs == nullptr || needs->python))
        toolkit::note_release_in_use(job, receipt.cuda);
    if (receipt.platform.is_windows()) {
        if (options.stubs)
            reporter.warn(
                "a Windows toolkit has no stubs: its programs link without a driver, but need one to start");
        add_windows_paths(activation, root, receipt);
        return activation;
    }
    add_linux_paths(activation, root, receipt, options.stubs, variables);
    add_link_stubs(activation, root, variables);
    if (job.location.kind != toolkit::Location::Kind::named)
        add_release_checks(
            activation, root,
            job.project && (job.project->versions.size() > 1 || !job.selection_variables().empty()),
            variables);
    const bool sets_library_path = options.library_path && (!job.project || job.project->library_path);
    if (needs != nullptr) {
        serve_needs(job, toolkit, options, variables, activation);
    } else if (sets_library_path && !options.is_trial && !options.is_for_a_program) {
        keep_active_wheels(root, variables, reporter, activation);
    }
    // XLA reads none of CUDA's variables, so it needs its own flag. A toolkit with libdevice and no nvcc is
    // assumed to be for a compiler such as XLA.
    const bool serves_xla = (needs != nullptr && needs->python && needs->python->uses_xla) ||
                            !sys::is_present(root / "bin" / "nvcc");
    if (const auto home = as_flag_value(sys::native(*activation["CUDA_HOME"].value));
        serves_xla && home && sys::is_present(root / "nvvm" / "libdevice") &&
        sys::variable(variables, "XLA_FLAGS").find("xla_gpu_cuda_data_dir") == std::string::npos)
        activation["XLA_FLAGS"].back = {"--xla_gpu_cuda_data_dir=" + *home};
    if (!sets_library_path)
        std::erase_if(activation.edits, [](const Edit& edit) { return edit.name == "LD_LIBRARY_PATH"; });
    choose_host_compiler(job, toolkit, needs != nullptr && needs->python && needs->python->torch, variables,
                         reporter, activation);
    return activation;
}

}  // namespace minictk::environment
