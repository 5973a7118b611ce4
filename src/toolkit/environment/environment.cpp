#include <algorithm>
#include <set>

#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "detect/probe.hpp"
#include "install/layout/placement.hpp"
#include "install/prefix/prefix.hpp"
#include "model/catalog/compatibility.hpp"
#include "model/catalog/layout_rules.hpp"
#include "spec/advice.hpp"
#include "toolkit/environment/borrow.hpp"

namespace minictk {
namespace {

void require_fit_for_a_search_path(const std::string& folder, std::string_view what) {
    if (is_plain_text(folder) && folder.find(sys::path_separator) == std::string::npos) return;
    throw failed(fmt::format("{} cannot go on PATH: it has a '{}' or a control character", folder,
                             sys::path_separator),
                 fmt::format("move {} to another folder", what));
}

void add_linux_paths(Environment& environment, const sys::Path& root, const Receipt& receipt, bool stubs) {
    std::vector<std::string> libraries{sys::text(root / "lib64")};
    if (stubs) {
        // The loader wants `libcuda.so.1`. That name must not be in `lib64/stubs`, which builds put into
        // RPATHs.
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
                    : hint::because("cudart brings one", hint::add_component("cudart")));
        }
        libraries.push_back(sys::text(folder));
        environment.prepend.push_back(
            {"LIBRARY_PATH", {sys::text(root / "lib64"), sys::text(root / "lib64" / "stubs")}});
    }
    for (const auto& folder : {root / "nvvm" / "lib64", root / "compat"}) {
        if (sys::is_present(folder)) libraries.push_back(sys::text(folder));
    }
    environment.prepend.emplace_back("LD_LIBRARY_PATH", libraries);

    std::set<std::string> folders;
    for (const auto& [artifact, exclude, files] : receipt.components) {
        for (const auto& file : files) {
            if (layout::is_pkg_config(file.entry, receipt.platform))
                folders.insert(sys::text(sys::below(root, file.entry.path.parent())));
        }
    }
    if (!folders.empty())
        environment.prepend.push_back({"PKG_CONFIG_PATH", {folders.begin(), folders.end()}});
}

/// Starts an `Environment::host_compiler` that is passed as a variable and not as a flag.
constexpr std::string_view ccbin_assignment = "NVCC_CCBIN=";

/// Takes away the host compiler that the last toolkit chose, unless the user has named another since.
Variables without_our_compiler(Variables variables) {
    const auto ours = sys::variable(variables, Environment::compiler_record);
    variables.erase(Environment::compiler_record);
    if (ours == std::string(ccbin_assignment) + sys::variable(variables, "NVCC_CCBIN"))
        variables.erase("NVCC_CCBIN");
    if (auto flags = split(sys::variable(variables, "NVCC_PREPEND_FLAGS"), " ");
        std::erase(flags, ours) > 0) {
        variables["NVCC_PREPEND_FLAGS"] = join(flags, " ");
        if (flags.empty()) variables.erase("NVCC_PREPEND_FLAGS");
    }
    return variables;
}

/// Returns the value for `Environment::host_compiler`. CUDAHOSTCXX is never set, since CMake lets it win over
/// the user's CMAKE_CUDA_HOST_COMPILER.
std::string host_compiler_for(const sys::Path& root, const Receipt& receipt, const Variables& given,
                              const Reporter& reporter) {
    const auto variables = without_our_compiler(given);
    const auto flags =
        sys::variable(variables, "NVCC_PREPEND_FLAGS") + sys::variable(variables, "NVCC_APPEND_FLAGS");
    if (given.empty() || receipt.platform.name != sys::host_platform() ||
        !sys::is_present(root / "bin" / "nvcc") || flags.find("-ccbin") != std::string::npos ||
        flags.find("--compiler-bindir") != std::string::npos)
        return {};
    const bool reads_variable = receipt.cuda >= compatibility().reads_nvcc_ccbin_from;
    const auto setting = [&](const std::string& path) {
        return path.find(' ') != std::string::npos
                   ? ""
                   : std::string(reads_variable ? ccbin_assignment : "-ccbin=") + path;
    };
    if (const auto named = sys::variable(variables, "NVCC_CCBIN"); !named.empty())
        return reads_variable ? "" : setting(named);

    const auto bounds = probe::compiler_bounds(root);
    const auto usual = probe::default_compiler(variables);
    if (bounds.gcc == 0 || (usual && bounds.admit(*usual))) return {};
    // CMake reads CUDAHOSTCXX, but a bare nvcc does not.
    if (const auto named = split(sys::variable(variables, "CUDAHOSTCXX"), " "); !named.empty())
        return setting(named.front());
    const auto why = usual ? fmt::format("CUDA {} accepts GCC up to {}, and {} is {}", receipt.cuda.label(),
                                         bounds.gcc, sys::text(usual->path), usual->major)
                           : "there is no gcc on PATH";
    for (const auto& compiler : probe::installed_compilers(variables)) {
        if (compiler.major == 0 || !bounds.admit(compiler)) continue;
        auto chosen = setting(sys::text(compiler.path));
        if (chosen != sys::variable(given, Environment::compiler_record))
            reporter.note(fmt::format("nvcc will use {}: {}", sys::text(compiler.path), why));
        return chosen;
    }
    if (usual)
        reporter.warn(
            fmt::format("nvcc has no compiler to use: {}; `minictk doctor` gives the ways out", why));
    return {};
}

}  // namespace

Environment Toolkit::environment(bool stubs) const {
    return environment(EnvironmentOptions{.stubs = stubs});
}

Environment Toolkit::environment(const EnvironmentOptions& options) const {
    const auto& root = prefix();
    const Reporter reporter(observer_);
    const auto receipt = prefix::peek_receipt(root, reporter);
    const auto home = sys::text(root);
    require_fit_for_a_search_path(home, "the toolkit");
    const auto needs =
        options.for_path.empty() ? probe::Needs() : probe::needs_of(options.for_path, settings_.variables);
    if (const auto misfit = needs.misfit(receipt.cuda); !options.for_path.empty() && !misfit.empty())
        throw bad_usage(misfit, hint::change("leave out {}, and the right toolkit is made", "--prefix"));
    for (const auto& lender : needs.lenders)
        require_fit_for_a_search_path(sys::text(lender), "the environment");
    Environment result{.set = {{"CUDA_PATH", home}, {"CUDA_HOME", home}, {"CUDAToolkit_ROOT", home}},
                       .prepend = {{"PATH", {sys::text(root / "bin")}}}};
    result.set.insert(result.set.end(), options.variables.begin(), options.variables.end());
    if (!needs.programs.empty()) {
        require_fit_for_a_search_path(sys::text(needs.programs), "the environment");
        result.prepend[0].second.push_back(sys::text(needs.programs));
    }
    const auto machine = choose::machine_named(settings_.gpus, settings_.driver, receipt.platform);
    if (const auto misfit = choose::misfit(receipt.cuda, machine); !misfit.empty())
        reporter.warn(fmt::format("CUDA {} {}", receipt.cuda.label(), misfit));
    if (!receipt.platform.is_windows()) {
        add_linux_paths(result, root, receipt, options.stubs);
        environment::borrow(needs, root, settings_.cache_dir, reporter, result);
        if (!options.library_path)
            std::erase_if(result.prepend, [](const auto& path) { return path.first == "LD_LIBRARY_PATH"; });
        auto variables = options.variables;
        variables.insert(settings_.variables.begin(), settings_.variables.end());
        result.host_compiler = host_compiler_for(root, receipt, variables, reporter);
        return result;
    }
    if (options.stubs)
        reporter.warn(
            "a Windows toolkit has no stubs: its programs link without a driver, but need one to start");
    result.set.emplace_back(fmt::format("CUDA_PATH_V{}_{}", receipt.cuda.number(0), receipt.cuda.number(1)),
                            home);
    const auto libraries = root / "bin" / layout_rules(receipt.platform).arch;
    if (sys::status(libraries).is_folder()) result.prepend[0].second.push_back(sys::text(libraries));
    return result;
}

Variables Environment::applied_to(Variables variables) const {
    variables = without_our_compiler(std::move(variables));
    for (const auto& [name, value] : set) {
        if (sys::on_windows)
            std::erase_if(variables, [key = lowercase(name)](const auto& other) {
                return lowercase(other.first) == key;
            });
        variables[name] = value;
    }
    if (!host_compiler.empty()) variables[compiler_record] = host_compiler;
    if (host_compiler.starts_with(ccbin_assignment)) {
        variables["NVCC_CCBIN"] = host_compiler.substr(ccbin_assignment.size());
    } else if (!host_compiler.empty()) {
        variables["NVCC_PREPEND_FLAGS"] = trim(host_compiler + ' ' + variables["NVCC_PREPEND_FLAGS"]);
    }
    for (const char* name : search_paths) {
        const auto before = split(sys::variable(variables, name), sys::path_separator);
        auto folders = before;
        for (const auto& folder : split(sys::variable(variables, record), sys::path_separator)) {
            if (const auto at = std::ranges::find(folders, folder); at != folders.end()) folders.erase(at);
        }
        if (folders != before) variables[name] = join(folders, sys::path_separator);
        if (folders != before && folders.empty()) variables.erase(name);
    }
    std::vector<std::string> added;
    for (auto [name, folders] : prepend) {
        auto others = split(variables[name], sys::path_separator);
        // A folder that was there before, such as /usr/local/bin, moves to the front and is never taken off.
        for (const auto& folder : folders) {
            if (std::erase(others, folder) == 0 && !is_among(folder, added)) added.push_back(folder);
        }
        folders.insert(folders.end(), others.begin(), others.end());
        variables[name] = join(folders, sys::path_separator);
    }
    variables[record] = join(added, sys::path_separator);
    return variables;
}

}  // namespace minictk
