#include <algorithm>
#include <set>

#include "spec/names.hpp"
#include "toolkit/doctor/doctor.hpp"

// Finding CUDA files that are not the toolkit's, in a build folder and on the machine.
namespace minictk::doctor {
namespace {

using State = Finding::State;

/// Returns the component that has a compiler, header or library of this name, or an empty string if the file
/// is not CUDA's. It ignores headers with names that any project might use, and the driver's libraries, which
/// belong to the machine.
std::string component_with(const std::string& name) {
    if (!any_glob_matches(
            {"nvcc", "cu*.h", "cu*.hpp", "nv*.h", "npp*.h", "nccl.h", "lib*.so", "lib*.so.*", "lib*.a"},
            name) ||
        spec::is_drivers(name) || spec::is_drivers(name + ".1") || name.starts_with("libOpenCL") ||
        name.size() > limits::name_bytes)
        return {};
    const auto known = spec::read_file_name(name);
    return known ? known->meanings.front() : "";
}

bool has_file(const sys::Path& root, const std::string& name) {
    return std::ranges::any_of(std::array{"bin", "include", "lib64", "nvvm/lib64"},
                               [&](const char* folder) { return sys::is_present(root / folder / name); });
}

/// Collects what a build folder's files say about the CUDA that it uses.
class BuildReader {
public:
    BuildReader(const sys::Path& folder, const sys::Path& root)
        : root_(root), own_{root, sys::real_path(folder)} {}

    /// Reads CMake's cache, which lists everything that CMake found, whether or not the build uses it.
    void read_cache(const sys::Path& file) {
        for (const auto& line : split(sys::read_file(file, limits::index_bytes), "\r\n")) {
            const auto value = line.substr(line.find('=') + 1);
            if (line.starts_with("CMAKE_HOME_DIRECTORY:")) sources_ = sys::real_path(sys::native(value));
            for (const auto& path : split(value, ";")) {
                const bool is_library = sys::text(sys::native(path).filename()).starts_with("lib");
                see(path, is_library ? found : used);
                if (lowercase(line.substr(0, line.find(':'))).find("include") == std::string::npos) continue;
                for (const char* header : {"/cuda.h", "/cuda_runtime.h"}) see(path + header, used);
            }
        }
    }

    /// Reads build rules or a dependency file. Each path is one word there, perhaps joined to a flag such as
    /// -I.
    void read_rules(const sys::Path& file) {
        has_rules = true;
        const auto text = sys::read_file(file, limits::index_bytes);
        for (const auto& word : file.filename() == ".ninja_deps" ? detect::read_ninja_inputs(text)
                                                                 : split(text, " \t\r\n\"',;=")) {
            if (const auto start = word.find('/'); start != std::string::npos) see(word.substr(start), used);
        }
    }

    void read_program(const sys::Path& file) try {
        const auto elf = detect::elf_at(file).value_or(detect::Elf());
        for (const auto& library : elf.needed) {
            if (!component_with(library).empty() && !has_file(root_, library))
                lacking.emplace(library, sys::text(file));
            for (const auto& folder : elf.search_path) see(folder + '/' + library, used);
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU's code, or a half-written file
    }

    std::set<sys::Path> used;   ///< other CUDAs' files
    std::set<sys::Path> found;  ///< other CUDAs' libraries that only CMake's cache names
    /// Libraries that the toolkit lacks, each with a program that needs it.
    std::map<std::string, std::string> lacking;
    bool has_rules = false;

private:
    void see(const std::string& text, std::set<sys::Path>& into) {
        if (!text.starts_with('/') || !is_plain_text(text) || (&into == &used && !seen_.insert(text).second))
            return;
        const auto path = sys::native(text).lexically_normal();
        if (component_with(sys::text(path.filename())).empty() || !sys::is_present(path)) return;
        const auto real = sys::real_path(path.parent_path());
        const auto holds = [&](const sys::Path& folder) {
            return (sys::text(real) + '/').starts_with(sys::text(folder / ""));
        };
        // A project may have its own header with such a name; many projects have a copy of NVTX's.
        const bool is_projects_header = !sources_.empty() && holds(sources_) && path.extension() == ".h";
        if (std::ranges::none_of(own_, holds) && !is_projects_header) into.insert(path);
    }

    sys::Path root_;
    std::vector<sys::Path> own_;
    sys::Path sources_;
    std::set<std::string> seen_;
};

/// Returns a hint to add the components of the named files that the toolkit lacks, and then to do `next`.
Hint add_then(const std::vector<std::string>& names, const sys::Path& root, const std::string& next) {
    std::set<std::string> components;
    for (const auto& name : names) {
        if (!has_file(root, name) && !has_file(root, name.substr(0, name.find(".so")) + ".so"))
            components.insert(component_with(name));
    }
    if (components.empty()) return next;
    auto hint = hint::add_component(join({components.begin(), components.end()}, ","));
    hint.remedies.front().text = "{}, and then " + next;
    return hint;
}

}  // namespace

bool is_build_folder(const sys::Path& path) {
    const auto has = [&](const char* name) { return sys::is_present(path / name); };
    return !path.empty() && !has("pyvenv.cfg") && !has("conda-meta") &&
           (has("CMakeCache.txt") || has("build.ninja") || has("Makefile") ||
            (sys::status(path).is_folder() &&
             std::ranges::any_of(sys::list(path), [](const auto& name) { return name.ends_with(".o"); })));
}

Finding check_build(const sys::Path& folder, const toolkit::OpenToolkit& toolkit, const Reporter& reporter) {
    namespace fs = std::filesystem;
    BuildReader build(folder, toolkit.folder);
    if (sys::is_present(folder / "CMakeCache.txt")) build.read_cache(folder / "CMakeCache.txt");
    for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied), end;
         at != end; ++at) {
        reporter.check();
        const auto name = sys::text(at->path().filename());
        const auto status = sys::status(at->path());
        // A toolkit or a Python environment in the folder is not something that was built there.
        if (name == ".git" || sys::is_present(at->path() / state_folder / prefix::receipt_name) ||
            sys::is_present(at->path() / "pyvenv.cfg"))
            at.disable_recursion_pending();
        if (!status.is_file()) continue;
        if (any_glob_matches({"*.ninja", ".ninja_deps", "link.txt", "linkLibs.rsp", "*.d"}, name))
            build.read_rules(at->path());
        if (status.executable || name.find(".so") != std::string::npos) build.read_program(at->path());
    }
    if (!build.has_rules) build.used.merge(build.found);

    std::vector<std::string> names;
    // The report names every library, but only one other file from each folder.
    std::map<std::string, std::string> by_folder;
    for (const auto& path : build.used) {
        names.push_back(sys::text(path.filename()));
        const bool is_library = names.back().starts_with("lib");
        auto& shown = by_folder[sys::text(is_library ? path : path.parent_path())];
        if (shown.empty() || !has_file(toolkit.folder, names.back())) shown = sys::text(path);
    }
    std::vector<std::string> uses;
    for (const auto& [place, path] : by_folder) uses.push_back(path);
    for (const auto& [library, program] : build.lacking) {
        names.push_back(library);
        uses.push_back(fmt::format("{} (needed by {})", library, program));
    }
    if (uses.empty() && !build.has_rules && !sys::is_present(folder / "CMakeCache.txt")) {
        return {.check = "build",
                .state = State::warning,
                .text = sys::text(folder) +
                        " loads no other CUDA's libraries, but has no record of its compiler and headers",
                .remedies =
                    "to check the compiler and headers too, clean the folder and build again under `minictk "
                    "run`, with -MD among the compiler's flags"};
    }
    if (uses.empty())
        return {.check = "build", .text = sys::text(folder) + " uses no other CUDA than the toolkit"};
    return {.check = "build",
            .state = State::problem,
            .text = fmt::format("{} uses files from outside the toolkit: {}", sys::text(folder),
                                join_some(uses, 10)),
            .remedies = add_then(names, toolkit.folder,
                                 "build in an empty folder, under `minictk run`; if the build's own files "
                                 "name that CUDA's folder, give it $CUDA_HOME instead")};
}

std::optional<Finding> check_other_cuda(const toolkit::OpenToolkit& toolkit, const Variables& environment) {
    auto folders = detect::system_library_folders();
    folders.insert(folders.begin(), {"/usr/local/cuda/bin", "/usr/local/cuda/lib64", "/opt/cuda/bin",
                                     "/usr/local/include", "/usr/include"});
    for (const char* name : {"PATH", "CPATH", "LIBRARY_PATH"}) {
        for (const auto& folder : split(sys::variable(environment, name), sys::path_separator))
            folders.push_back(sys::native(folder));
    }
    std::vector<std::string> others;
    for (const auto& folder : folders) {
        try {
            if (sys::lies_in(folder, toolkit.folder)) continue;
            const auto names = sys::list(sys::real_path(folder));
            const auto other =
                std::ranges::find_if(names, [](const auto& name) { return !component_with(name).empty(); });
            if (other != names.end() && !is_among(sys::text(folder / *other), others))
                others.push_back(sys::text(folder / *other));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what cannot be read, no build finds
        }
    }
    if (others.empty()) return std::nullopt;
    return Finding{.check = "other-cuda",
                   .state = State::warning,
                   .text =
                       "another CUDA is where builds look by default, so they can use its files where the "
                       "toolkit lacks them: " +
                       join_some(others),
                   .remedies = hint::run("{} shows whether a build uses it", "doctor --for BUILD_FOLDER")};
}

}  // namespace minictk::doctor
