#include <algorithm>

#include "detect/python/python.hpp"
#include "model/catalog/catalog.hpp"
#include "resolve/fit.hpp"
#include "toolkit/environment/activate.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::environment {
namespace {

void put_first(const std::vector<sys::Path>& folders, Edit& edit) {
    std::vector<std::string> all;
    for (const auto& folder : folders) {
        require_fit_for_a_search_path(sys::text(folder), "the environment");
        if (!is_among(sys::text(folder), all)) all.push_back(sys::text(folder));
    }
    edit.front.insert(edit.front.begin(), all.begin(), all.end());
}

void add_merged_tree(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options,
                     Activation& activation) {
    const auto& needs = *job.facts.needs();
    const auto& python = *needs.python;
    const bool is_cached = job.location.kind == toolkit::Location::Kind::cached;
    if (python.root.empty() || (python.files.empty() && !is_cached && !options.is_for_attaching)) return;
    if (job.settings.cache_dir.empty()) {
        throw bad_usage(
            "there is no cache for the links to the headers and libraries of " + needs.who,
            hint::change("leave out {}", "--no-cache") | hint::set("name a folder with {}", "--cache-dir"));
    }
    // An attachment has its own merged tree, so that a later `run` cannot point that tree at a toolkit that
    // can be pruned.
    const auto key = fmt::format("{}\n{}\n{}\n{}", sys::text(python.root), toolkit.receipt.cuda.label(),
                                 is_cached ? "" : sys::text(toolkit.folder), options.is_for_attaching);
    const auto tree = merged_tree(toolkit, python.files, key, job.settings.cache_dir, job.reporter);
    require_fit_for_a_search_path(sys::text(tree), "the cache");
    activation.toolkits.push_back(tree);
    activation["PATH"].front.front() = sys::text(tree / "bin");
    for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"})
        activation[name].value = sys::text(tree);
    activation["CPATH"].front.push_back(sys::text(tree / "include"));
    for (const char* name : {"LIBRARY_PATH", "CMAKE_LIBRARY_PATH"})
        activation[name].front.push_back(sys::text(tree / "lib64"));
}

/// Sets the variables that PyTorch's extension builder and Triton read, unless the user has set them.
void add_build_variables(toolkit::Job& job, const toolkit::OpenToolkit& toolkit, const Variables& variables,
                         Activation& activation) {
    const auto& python = *job.facts.needs()->python;
    if (!python.torch && !python.tritons_cuda) return;
    const auto& release = toolkit.receipt.cuda;
    const auto machine = job.facts.machine(toolkit.receipt.platform);
    const auto is_unset = [&](const char* name) {
        return !variables.contains(name) && std::ranges::count(activation.edits, name, &Edit::name) == 0;
    };
    if (const auto misfit = python.torch ? resolve::torch_misfit(*python.torch, machine) : std::nullopt)
        job.reporter.warn(misfit->first + "; " + misfit->second.text());
    // On a machine with no GPU, PyTorch's extension builder fails unless it is given a list of architectures.
    if (python.torch && machine.gpus.empty() && is_unset("TORCH_CUDA_ARCH_LIST")) {
        auto gpus = python.torch->gpus;
        std::erase_if(
            gpus, [&](const Gpu& gpu) { return resolve::gpu_fit(release, gpu) != resolve::GpuFit::fits; });
        if (!gpus.empty()) {
            activation["TORCH_CUDA_ARCH_LIST"].value = spec::torch_architectures(gpus);
        } else if (!python.root.empty()) {
            job.reporter.warn(
                "this machine has no GPU, and the GPUs that PyTorch was built for are not known; to build an "
                "extension, name GPUs with --gpu or the key gpus");
        }
    }
    const auto ptxas = toolkit.folder / "bin" / "ptxas";
    const auto only_ours_builds = [&](const Gpu& gpu) {
        return resolve::gpu_fit(*python.tritons_cuda, gpu) == resolve::GpuFit::too_new &&
               resolve::gpu_fit(release, gpu) == resolve::GpuFit::fits;
    };
    if (python.tritons_cuda && is_unset("TRITON_PTXAS_PATH") && sys::is_present(ptxas) &&
        std::ranges::any_of(machine.gpus, only_ours_builds))
        activation["TRITON_PTXAS_PATH"].value = sys::text(ptxas);
}

}  // namespace

void serve_needs(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options,
                 const Variables& variables, Activation& activation) {
    const auto& needs = *job.facts.needs();
    for (auto& runtime : toolkit::use_runtimes(job)) {
        for (const auto& folder : {runtime.folder / "lib64", runtime.folder / "nvvm" / "lib64"}) {
            require_fit_for_a_search_path(sys::text(folder), "the cache");
            if (sys::is_present(folder)) activation["LD_LIBRARY_PATH"].front.push_back(sys::text(folder));
        }
        activation.toolkits.push_back(runtime.folder);
        std::ranges::move(runtime.leases, std::back_inserter(toolkit.leases));
    }
    // The environment's libraries go in front of the toolkits', so that the environment's copy of a library
    // is found first.
    auto folders = needs.python ? needs.python->library_folders : std::vector<sys::Path>();
    for (const auto& want : needs.wants) {
        if (!want.clash.empty()) {
            job.reporter.warn(want.clash);
        } else if (want.major != 0 && !want.is_optional &&
                   toolkit::where_is(want, activation.toolkits).empty()) {
            job.reporter.warn(fmt::format("{} needs {}, which neither the toolkit nor the environment has",
                                          want.package, want.library));
        }
        // conda's library folder stays off the path, since it would also hide the system's libraries.
        if (const auto folder = want.found.parent_path();
            needs.python && !want.found.empty() && !want.finds_it &&
            !sys::is_present(folder.parent_path() / "conda-meta"))
            folders.push_back(folder);
        if (want.major == 0 && want.found.empty() && !want.is_optional) {
            job.reporter.warn(fmt::format("{} needs {}, which minictk does not install; {}", want.package,
                                          want.library, catalog().find_elsewhere(want.library)->remedy));
        }
    }
    put_first(folders, activation["LD_LIBRARY_PATH"]);
    if (!needs.python) return;
    // If the environment is attached, this variable turns its attachment off.
    if (!needs.python->root.empty() && !options.is_for_attaching)
        activation["MINICTK_PYTHON"].value = sys::text(needs.python->root);
    add_merged_tree(job, toolkit, options, activation);
    add_build_variables(job, toolkit, variables, activation);
}

void keep_active_wheels(const sys::Path& toolkit, const Variables& variables, const Reporter& reporter,
                        Activation& activation) {
    const auto root =
        sys::variable(variables, variables.contains("VIRTUAL_ENV") ? "VIRTUAL_ENV" : "CONDA_PREFIX");
    if (root.empty()) return;
    std::vector<sys::Path> folders;
    std::vector<std::string> libraries;
    for (const auto& folder : detect::wheel_library_folders(sys::native(root))) {
        for (const auto& name : detect::entries_of(folder)) {
            if (!glob_matches("*.so.*", name) || !sys::is_present(toolkit / "lib64" / sys::native(name)))
                continue;
            folders.push_back(folder);
            libraries.push_back(name);
        }
    }
    if (folders.empty()) return;
    put_first(folders, activation["LD_LIBRARY_PATH"]);
    reporter.note(fmt::format(
        "{} will come from the wheels of the active environment {}; deactivate it to load the toolkit's",
        join_some(libraries), root));
}

}  // namespace minictk::environment
