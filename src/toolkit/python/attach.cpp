#include "toolkit/python/attach.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/json/json.hpp"
#include "detect/python/python.hpp"
#include "fetch/cache/toolkits.hpp"
#include "model/catalog/embedded.hpp"
#include "model/catalog/python_rules.hpp"
#include "toolkit/environment/activate.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::toolkit {
namespace {

constexpr std::string_view module_name = "_minictk_attachment";
/// The module ends with this call, whose argument is valid both as JSON and as Python.
constexpr std::string_view call = "\n\nattach(";

sys::Path file_in(const sys::Path& site, std::string_view extension) {
    return site / fmt::format("{}.{}", module_name, extension);
}

/// For each package, the libraries to load before it is imported. Each library comes after its dependencies.
struct Loads {
    using Lists = std::map<std::string, std::vector<std::string>>;
    Lists all;
    /// The libraries in `all` that the package finds by itself. They are loaded in advance only if
    /// LD_LIBRARY_PATH has another library of the same name.
    Lists found;
};

/// Returns the path of the library's alias. It is in the merged tree, which is the last of an attachment's
/// toolkits.
sys::Path alias_of(const detect::Want& want, const std::vector<sys::Path>& toolkits) {
    return toolkits.back() / ".aliases" / (want.library + ".alias");
}

/// Adds the library to `paths`, after the NVIDIA libraries that it depends on. Otherwise the loader could
/// take those dependencies from another CUDA on LD_LIBRARY_PATH.
void add_with_dependencies(const sys::Path& library, std::vector<sys::Path> folders,
                           std::set<sys::Path>& seen, std::vector<std::string>& paths) {
    if (!seen.insert(library).second) return;
    folders.insert(folders.begin(), library.parent_path());
    for (const auto& needed : detect::elf_at(sys::real_path(library)).value_or(detect::Elf()).needed) {
        if (!detect::is_nvidias(needed)) continue;
        const auto holder = std::ranges::find_if(
            folders, [&](const auto& folder) { return sys::is_present(folder / needed); });
        if (holder != folders.end()) add_with_dependencies(*holder / needed, folders, seen, paths);
    }
    paths.push_back(sys::text(library));
}

/// Returns the libraries in the same folder that `library` opens by name, such as cuDNN's engines.
std::vector<sys::Path> companions_of(const sys::Path& library) {
    std::vector<sys::Path> companions;
    const auto& patterns = python_rules().companions;
    const auto name = sys::text(library.filename());
    const auto own = patterns.find(name.substr(0, name.find(".so")));
    for (const auto& other :
         own != patterns.end() ? detect::entries_of(library.parent_path()) : std::vector<std::string>()) {
        if (any_glob_matches(own->second, other)) companions.push_back(library.parent_path() / other);
    }
    return companions;
}

Loads libraries_to_load(const detect::Needs& needs, const std::vector<sys::Path>& toolkits) {
    Loads loads;
    if (needs.python->torch) loads.all["torch"];
    std::map<std::string, std::set<sys::Path>> seen;
    std::map<std::string, std::set<sys::Path>> required;
    for (const auto& want : needs.wants) {
        auto& paths = loads.all[want.package];
        const auto path = where_is(want, toolkits);
        if (path.empty() || want.is_optional) continue;
        const auto& folders = needs.python->library_folders;
        add_with_dependencies(path, folders, seen[want.package], paths);
        // A library that the package opens by name is always loaded in advance, since the package may
        // otherwise find a copy in the system's folders first.
        const bool is_required = !want.finds_it || want.is_opened;
        std::vector<std::string> ignored;
        if (is_required) add_with_dependencies(path, folders, required[want.package], ignored);
        for (const auto& companion : companions_of(path)) {
            add_with_dependencies(companion, folders, seen[want.package], paths);
            // NVRTC of older releases has no search path of its own.
            if (is_required && want.library.starts_with("libnvrtc."))
                required[want.package].insert(companion);
        }
        if (!want.is_opened) continue;
        paths.push_back(sys::text(alias_of(want, toolkits)));
        required[want.package].insert(alias_of(want, toolkits));
    }
    for (const auto& [package, paths] : loads.all) {
        std::ranges::copy_if(paths, std::back_inserter(loads.found[package]),
                             [&, &own = required[package]](const std::string& path) {
                                 return !own.contains(sys::native(path));
                             });
    }
    return loads;
}

Json json_of(const Loads::Lists& lists) {
    auto json = Json::object();
    for (const auto& [package, paths] : lists) json.set(package, paths);
    return json;
}

/// Returns the argument of the module's final `attach` call, or nothing if the environment is not attached.
std::optional<JsonView> read_setup(const sys::Path& site) {
    const auto module = file_in(site, "py");
    if (site.empty() || !sys::is_present(module) || !sys::is_present(file_in(site, "pth")))
        return std::nullopt;
    const auto text = sys::read_file(module, limits::index_bytes);
    const auto start = std::min(text.rfind(call), text.size()) + call.size();
    auto setup = JsonView::parse(start < text.size() ? text.substr(start, text.rfind(')') - start) : "",
                                 sys::text(module), "attach the environment again");
    setup.require_format(1);
    return setup;
}

std::vector<sys::Path> toolkits_in(const JsonView& setup) {
    std::vector<sys::Path> toolkits;
    for (const auto& folder : setup.at("toolkits").strings()) toolkits.push_back(sys::native(folder));
    return toolkits;
}

Json setup_for(const detect::Needs& needs, const environment::Activation& activation) {
    auto values = Json::object();
    auto defaults = Json::object();
    auto additions = Json::array();
    for (const auto& edit : activation.edits) {
        // The loader reads LD_LIBRARY_PATH before Python starts, so it is too late to set it, and Python's
        // child processes do not need it.
        if (edit.name == "LD_LIBRARY_PATH" || edit.name == environment::host_compiler_variable) continue;
        if (edit.value)
            (edit.name.starts_with("CUDA_") || is_among(edit.name, {"CUDAToolkit_ROOT", "CC", "CXX"})
                 ? values
                 : defaults)
                .set(edit.name, *edit.value);
        if (edit.added().empty()) continue;
        additions.push(std::vector<std::string>{edit.name, std::string(edit.separator()),
                                                join(edit.front, edit.separator()),
                                                join(edit.back, edit.separator())});
    }
    std::vector<std::string> toolkits;
    for (const auto& folder : activation.toolkits) toolkits.push_back(sys::text(folder));
    const auto loads = libraries_to_load(needs, activation.toolkits);
    const auto& torch = needs.python->torch;
    return Json::object()
        .set("format", 1)
        .set("site", sys::text(needs.python->site))
        .set("toolkits", toolkits)
        .set("values", std::move(values))
        .set("defaults", std::move(defaults))
        .set("additions", std::move(additions))
        .set("libraries", json_of(loads.all))
        .set("found", json_of(loads.found))
        .set("torch", torch ? std::vector{sys::text(torch->version_file), torch->cuda.label()}
                            : std::vector<std::string>());
}

void remove_compiled_module(const sys::Path& site) {
    for (const auto& name : detect::entries_of(site / "__pycache__")) {
        if (name.starts_with(module_name)) sys::try_remove_file(site / "__pycache__" / name);
    }
    sys::try_remove_empty_folder(site / "__pycache__");
}

}  // namespace

OpenToolkit attach(Job& job, const std::vector<std::string>& flags) {
    if (sys::on_windows)
        throw bad_usage("only an environment on Linux can be attached", "use `minictk run --for`");
    if (job.basis == Job::Basis::project) job.project_to_lock();
    const auto* needs = job.facts.needs();
    if (needs == nullptr || !needs->python || needs->python->interpreter.empty()) {
        throw bad_usage("that path is not an environment with a working Python",
                        "name a venv or a conda environment, as in `minictk attach .venv`");
    }
    const auto& python = *needs->python;
    auto toolkit = use_toolkit(job);
    const auto activation = environment::activate(job, toolkit, {.is_for_attaching = true});
    const auto module = file_in(python.site, "py");
    for (const auto& folder : activation.toolkits) {
        if (sys::lies_in(folder, job.settings.cache_dir)) cache::keep_for(folder, module);
    }
    for (const auto& want : needs->wants) {
        const auto library = where_is(want, activation.toolkits);
        if (!want.is_opened || library.empty()) continue;
        const auto alias = alias_of(want, activation.toolkits);
        sys::make_folders(alias.parent_path());
        sys::write_file(alias, alias_library(want.library.substr(0, want.library.find(".so") + 3), library));
    }
    // The module is written first, so that Python never starts with a `.pth` file that imports a missing
    // module.
    sys::write_file(module, fmt::format("{}{}{})\n", embedded::attachment, call,
                                        trim(setup_for(*needs, activation).set("flags", flags).dump())));
    remove_compiled_module(python.site);
    sys::write_file(file_in(python.site, "pth"), fmt::format("import {}\n", module_name));
    // Running Python compiles the module now, since a later user may not be allowed to write to this folder.
    const auto [exit_code, output] =
        sys::run_captured(python.interpreter, {"-c", "pass"}, job.settings.variables);
    if (exit_code != 0 || output.find(module_name) != std::string::npos) {
        detach(python.site);
        throw failed(
            "the environment's Python does not start with the attachment: " + std::string(trim(output)),
            "use `minictk run --for`");
    }
    return toolkit;
}

bool detach(const sys::Path& site) {
    bool was_attached = false;
    for (const char* extension : {"pth", "py"}) {
        const auto file = file_in(site, extension);
        if (!sys::is_present(file)) continue;
        if (const auto error = sys::try_remove_file(file)) throw sys::failure("remove", file, error);
        was_attached = true;
    }
    if (was_attached) remove_compiled_module(site);
    return was_attached;
}

std::vector<sys::Path> attached_toolkits(const sys::Path& site) {
    const auto setup = read_setup(site);
    return setup ? toolkits_in(*setup) : std::vector<sys::Path>();
}

bool is_attachment_current(const detect::Needs& needs) {
    const auto& site = needs.python->site;
    const auto setup = read_setup(site).value();
    return setup.string_at("site") == sys::text(site) &&
           setup.at("libraries").string_lists() == libraries_to_load(needs, toolkits_in(setup)).all;
}

}  // namespace minictk::toolkit
