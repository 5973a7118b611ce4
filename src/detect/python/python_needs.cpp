#include <algorithm>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/python_rules.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {
namespace {

using Names = std::vector<std::string>;
using Majors = std::vector<std::uint64_t>;

/// Returns a version's leading numbers: 2.8.0 for 2.8.0+cu128, and 2.9.0 for 2.9.0.dev20250801.
Version numbers_of(const std::string& text) {
    return Version::parse(join(split(text.substr(0, text.find_first_not_of("0123456789.")), "."), "."))
        .value_or(Version());
}

/// The value for the newest version that is not after `version`.
template <class Value>
Value value_from(const std::map<Version, Value>& values, const Version& version) {
    const auto after = values.upper_bound(version);
    return after == values.begin() ? Value() : std::prev(after)->second;
}

/// Returns the CUDA version of the PyTorch in a lock file, or nothing if it has no PyTorch for CUDA. Throws
/// if the lock file allows several CUDA versions, or does not show which it uses.
std::optional<Version> locked_torch(const std::vector<Package>& packages, const std::string& shown) {
    // The clues, from best to worst: the build's own label, the CUDA runtime package in the lock file, and
    // the default CUDA of that version of PyTorch.
    std::array<std::set<Version>, 3> clues;
    bool has_default_build = false;
    for (const auto& package : packages) {
        if (const auto release =
                package.name.starts_with("nvidia-cuda-runtime") ? release_of(package) : std::nullopt)
            clues[1].insert(release->first(2));
        if (package.name != "torch") continue;
        const auto label =
            package.version.substr(std::min(package.version.find('+'), package.version.size()));
        if (glob_matches("+cu[0-9][0-9][0-9]", label))
            clues[0].insert(Version::parse(label.substr(3).insert(2, ".")).value());
        if (!label.empty()) continue;
        has_default_build = true;
        if (const auto usual = value_from(python_rules().torch_default_cuda, numbers_of(package.version)))
            clues[2].insert(*usual);
    }
    if (clues[0].empty() && !has_default_build) return std::nullopt;
    Names labels;
    for (const auto& found : clues) {
        if (!labels.empty()) break;
        for (const auto& cuda : found) labels.push_back(cuda.label());
    }
    if (labels.size() == 1) return Version::parse(labels[0]);
    throw bad_usage(labels.empty()
                        ? shown + " does not say which CUDA its PyTorch is built for"
                        : fmt::format("{} allows PyTorch for CUDA {}", shown, join(labels, " and for ")),
                    "create the Python environment first, or name a version of CUDA");
}

/// The libraries that one file or one known package needs, before their CUDA major has been chosen.
struct Demand {
    std::string package;
    Majors majors;  ///< the CUDA majors that have all its libraries
    std::vector<Scan::Link> links = {};
    const PythonRules::Package* rule = nullptr;
    std::uint64_t cudnn = 0;  ///< cuDNN's major, if the rule sets it
};

std::vector<Demand> demands_of_files(const Scan& scan) {
    std::map<std::pair<std::string, std::string>, std::vector<Scan::Link>> by_file;
    for (const auto& link : scan.links) by_file[{link.package, link.file}].push_back(link);
    std::vector<Demand> demands;
    std::map<Names, Majors> known;
    for (const auto& [key, links] : by_file) {
        Names libraries;
        for (const auto& link : links) libraries.push_back(link.library);
        const auto& majors =
            known.contains(libraries) ? known[libraries] : known[libraries] = majors_with(libraries);
        if (!majors.empty()) {
            demands.push_back({key.first, majors, links});
            continue;
        }
        // The file mixes libraries of several majors, or needs a major that cannot be installed. So each
        // library becomes a separate demand.
        for (const auto& link : links) {
            if (auto own = majors_with({link.library}); !own.empty())
                demands.push_back({key.first, own, {link}});
        }
    }
    return demands;
}

void add_known_packages(const std::vector<Package>& packages, std::vector<Demand>& demands) {
    for (const auto& rule : python_rules().packages) {
        const auto package = std::ranges::find_if(
            packages, [&](const Package& one) { return any_glob_matches(rule.names, one.name); });
        // A package's version implies a CUDA major only for PyPI's builds. A conda build may be for the CPU,
        // and otherwise brings the libraries that it needs.
        if (package == packages.end() || (package->is_condas && !rule.cuda_from.empty())) continue;
        const auto version = numbers_of(package->version);
        const auto digits =
            package->name.substr(std::min(package->name.find("cuda1"), package->name.size()), 6);
        Demand demand{
            .package = rule.modules.front(), .rule = &rule, .cudnn = value_from(rule.cudnn_from, version)};
        const auto major =
            digits.empty() ? value_from(rule.cuda_from, version) : numbers_of(digits.substr(4)).number(0);
        const auto linked = std::ranges::find_if(
            demands, [&](const Demand& one) { return is_among(one.package, rule.modules); });
        if (linked != demands.end() && rule.opens.empty()) continue;
        demand.majors = linked != demands.end() && linked->majors.size() == 1 ? linked->majors
                        : major != 0                                          ? Majors{major}
                                                                              : majors_with({});
        demands.push_back(demand);
    }
}

/// Returns the possible CUDA majors for an environment without a CUDA build of PyTorch, and the package
/// that decides them.
std::pair<Majors, std::string> deciding_majors(const PythonFiles& files, const std::vector<Demand>& demands,
                                               std::uint64_t named) {
    std::vector<std::pair<Majors, std::string>> clues;
    for (const auto& demand : demands) {
        // A package that compiles kernels at run time takes priority, since only the toolkit has a compiler,
        // and runtimes for other majors do not.
        const bool compiles = demand.rule != nullptr && demand.rule->finds_wheels;
        clues.emplace(compiles ? clues.begin() : clues.end(), demand.majors,
                      demand.rule != nullptr ? demand.rule->title : demand.package);
    }
    for (const auto& package : files.packages) {
        if (const auto release = release_of(package))
            clues.emplace_back(Majors{release->number(0)}, package.name);
    }
    for (const auto& [majors, who] : clues) {
        if (std::ranges::count(majors, named) > 0) return {{named}, who};
    }
    const auto exact = std::ranges::find(clues, 1U, [](const auto& clue) { return clue.first.size(); });
    return exact != clues.end() ? *exact : clues.empty() ? std::pair<Majors, std::string>() : clues.front();
}

/// Looks for the environment's own copy of a library that no file's search path leads to. Returns an empty
/// path if there is no copy.
sys::Path own_copy_of(const std::string& library, const PythonFiles& files, const PythonNeeds& python) {
    for (const auto& folder : python.library_folders) {
        if (sys::is_present(folder / library)) return folder / library;
    }
    for (const auto& folder : {files.place.root / "lib", files.place.root / "nvvm" / "lib64"}) {
        if (sys::is_present(files.place.root / "conda-meta") && sys::is_present(folder / library))
            return folder / library;
    }
    const auto bundled = files.scan.bundled.find(library);
    return bundled != files.scan.bundled.end() && sys::is_present(bundled->second) ? bundled->second
                                                                                   : sys::Path();
}

/// Returns the libraries that a known package links or opens, with the file names that they have in
/// that CUDA major.
std::vector<Scan::Link> links_of(const Demand& demand, std::uint64_t major) {
    std::vector<Scan::Link> links;
    const auto& libraries = python_rules().libraries;
    for (auto library : libraries.contains(major) ? libraries.at(major) : Names()) {
        const auto stem = library.substr(3, library.find(".so") - 3);
        if (stem == "cudnn" && demand.cudnn != 0) library = fmt::format("libcudnn.so.{}", demand.cudnn);
        if (is_among(stem, demand.rule->opens) || is_among(stem, demand.rule->links))
            links.push_back({demand.package, "", library, {}});
    }
    return links;
}

void add_wants(const PythonFiles& files, const std::vector<Demand>& demands, Needs& needs) {
    const auto own_major = needs.cuda.number(0);
    std::map<std::string, std::set<std::uint64_t>> certain;  // the majors for which each package has a file
    for (const auto& demand : demands) {
        if (demand.majors.size() == 1) certain[demand.package].insert(demand.majors[0]);
    }
    auto homes = files.folders;
    // A conda environment keeps its libraries outside its `site-packages`, so its root counts too. The root
    // is found from each package folder, since the conda environment may be the base of a venv.
    for (const auto& folder : files.folders) {
        const auto root = folder.parent_path().parent_path().parent_path();
        if (sys::is_present(root / "conda-meta")) homes.push_back(root);
    }
    if (!files.torch.empty()) homes.push_back(files.torch);
    for (const auto& demand : demands) {
        // A package that has a build for each of several majors, such as bitsandbytes, uses the build for the
        // toolkit's major.
        const auto& its = certain[demand.package];
        auto major = its.empty() || its.contains(own_major) ? own_major : *its.rbegin();
        if (std::ranges::count(demand.majors, major) == 0 && its.contains(own_major) &&
            demand.rule == nullptr)
            continue;
        if (std::ranges::count(demand.majors, major) == 0) major = demand.majors.back();
        for (const auto& link : demand.rule != nullptr ? links_of(demand, major) : demand.links) {
            const bool is_elsewhere = catalog().find_elsewhere(link.library) != nullptr;
            // A library that minictk can install counts as found only inside the environment, and not in a
            // CUDA that is installed on the machine.
            const bool finds_it =
                !link.found.empty() && (is_elsewhere || std::ranges::any_of(homes, [&](const auto& home) {
                                            return sys::text(link.found).starts_with(sys::text(home / ""));
                                        }));
            Want want{demand.package, link.library, is_elsewhere ? 0 : major,
                      finds_it ? link.found : own_copy_of(link.library, files, *needs.python)};
            want.finds_it =
                finds_it || (!want.found.empty() && ((demand.rule != nullptr && demand.rule->finds_wheels) ||
                                                     want.found.parent_path() == files.place.root / "lib"));
            want.is_opened = demand.rule != nullptr && !demand.rule->opens.empty();
            want.is_optional = any_glob_matches(python_rules().optional_files, link.file);
            const auto same = std::ranges::find_if(needs.wants, [&](const Want& other) {
                return other.package == want.package && other.library == want.library;
            });
            if (same == needs.wants.end()) {
                needs.wants.push_back(want);
                continue;
            }
            // Once one of a package's files has loaded the library, the package's other files can use it too.
            same->finds_it = same->finds_it || want.finds_it;
            same->is_opened = same->is_opened || want.is_opened;
            same->is_optional = same->is_optional && want.is_optional;
            if (same->found.empty()) same->found = want.found;
        }
    }
}

std::optional<Torch> torch_of(const PythonFiles& files, const std::string& shown, std::uint64_t named) {
    if (files.place.root.empty()) {
        try {
            const auto cuda = locked_torch(files.packages, shown);
            return cuda ? std::optional(Torch{*cuda}) : std::nullopt;
        } catch (const Error&) {
            if (named == 0) throw;
            return Torch{Version::parse(std::to_string(named)).value()};
        }
    }
    const auto file = files.torch / "version.py";
    if (files.torch.empty() || !sys::status(sys::real_path(file)).is_file()) return std::nullopt;
    const auto cuda = read_torch_cuda(sys::read_file(sys::real_path(file), 1 << 20), sys::text(file));
    if (!cuda) return std::nullopt;
    Torch torch{*cuda, file};
    for (const auto& word : split(files.scan.torch_gpus, " ")) {
        auto gpu = spec::machine_named({word}, "", {}).gpus.at(0);
        if (word.starts_with("compute_")) gpu.code = Gpu::Code::ptx;
        torch.gpus.push_back(gpu);
    }
    return torch;
}

}  // namespace

Needs needs_of_python(const PythonFiles& files, const std::string& shown, std::uint64_t major) {
    const auto& root = files.place.root;
    Needs needs{.who = shown, .toolkit = {.components = {"cuda_nvcc"}}};
    auto& python = needs.python.emplace(
        PythonNeeds{.root = root, .interpreter = files.place.interpreter, .site = files.site});
    if (!root.empty() && (sys::is_present(root / "pyvenv.cfg") || sys::is_present(root / "conda-meta")))
        python.programs = root / (sys::on_windows ? "Scripts" : "bin");
    python.torch = torch_of(files, shown, major);
    if (std::ranges::count(files.packages, "triton", &Package::name) > 0)
        python.tritons_cuda = Version::parse(files.scan.tritons_cuda.empty() ? "0" : files.scan.tritons_cuda);
    auto demands = demands_of_files(files.scan);
    add_known_packages(files.packages, demands);

    const auto [majors, who] = python.torch
                                   ? std::pair(Majors{python.torch->cuda.number(0)}, std::string("PyTorch"))
                                   : deciding_majors(files, demands, major);
    if (majors.empty()) return needs;
    needs.majors = majors;
    needs.who = who + " in " + shown;
    needs.cuda = python.torch ? python.torch->cuda : Version::parse(std::to_string(majors.back())).value();
    for (const auto& package : files.packages) {
        const auto release = release_of(package);
        if (release && release->starts_with(needs.cuda)) needs.cuda = *release;
    }
    auto components = python.torch ? catalog().groups.at("torch") : Names();
    for (const auto& [package, its_majors, links, rule, cudnn] : demands) {
        if (rule == nullptr || std::ranges::count(its_majors, needs.cuda.number(0)) == 0) continue;
        python.uses_xla = python.uses_xla || rule->uses_xla;
        components.insert(components.end(), rule->builds_with.begin(), rule->builds_with.end());
    }
    for (const auto& component : components) {
        if (!is_among(component, needs.toolkit.components)) needs.toolkit.components.push_back(component);
    }
    if (sys::on_windows) return needs;
    if (!root.empty()) find_nvidias_files(files, needs.cuda.number(0), python);
    // A lock file gives no wants, since the libraries that its packages lack are known only after they
    // are installed.
    if (!root.empty()) add_wants(files, demands, needs);
    return needs;
}

}  // namespace minictk::detect
