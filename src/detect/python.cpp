#include <algorithm>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "detect/needs.hpp"
#include "detect/programs.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"

namespace minictk::detect {
namespace {

/// What a package says about CUDA's version.
struct Clue {
    std::string package;
    Version cuda;
};

struct Clues {
    std::vector<Clue> frameworks;  ///< PyTorch first
    std::vector<Clue> packages;    ///< NVIDIA's own
    bool has_torch_without_cuda = false;
};

/// The entries of a folder, through links; none if it is no folder.
std::vector<std::string> entries_of(const sys::Path& folder) {
    const auto real = sys::real_path(folder);
    return sys::status(real).is_folder() ? sys::list(real) : std::vector<std::string>();
}

std::vector<sys::Path> package_folders(const sys::Path& root) {
    std::vector roots{root};
    if (const auto file = sys::real_path(root / "pyvenv.cfg"); sys::status(file).is_file()) {
        std::map<std::string, std::string> values;
        for (const auto& line : split(sys::read_file(file, 1 << 20), "\r\n"))
            values[std::string(trim(line.substr(0, line.find('='))))] = trim(line.substr(line.find('=') + 1));
        if (lowercase(values["include-system-site-packages"]) == "true")
            roots.push_back(sys::native(values["home"]).parent_path());
    }
    std::vector folders{root, root / "Lib" / "site-packages"};
    for (const auto& base : roots) {
        for (const auto& lib : {base / "local" / "lib", base / "lib", base / "lib64"}) {
            for (const auto& name : entries_of(lib)) {
                if (name.starts_with("python"))
                    folders.insert(folders.end(),
                                   {lib / name / "site-packages", lib / name / "dist-packages"});
            }
        }
    }
    std::vector<sys::Path> distinct;
    for (const auto& folder : folders) {
        if (const auto real = sys::real_path(folder); std::ranges::count(distinct, real) == 0)
            distinct.push_back(real);
    }
    return distinct;
}

/// Reads a name such as `cupy_cuda12x-13.3.0.dist-info`, or conda's `cuda-version-12.8-h5d125a7_3.json`.
void read_package_name(const std::string& entry, Clues& clues) {
    const auto words = split(replace_all(lowercase(entry), ".dist-info", ""), "-_");
    const auto at =
        std::ranges::find_if(words, [](const auto& word) { return Version::parse(word).has_value(); });
    if (at == words.end()) return;
    const auto name = join({words.begin(), at}, "-");
    const auto version = Version::parse(*at).value();
    if (any_glob_matches({"cupy-cuda[0-9][0-9]*", "jax-cuda[0-9][0-9]-plugin"}, name)) {
        clues.frameworks.push_back(
            {words[0] == "jax" ? "JAX" : "CuPy", Version::parse(words[1].substr(4, 2)).value()});
    } else if (is_among(name, {"cuda-toolkit", "cuda-version", "cudatoolkit"})) {
        clues.packages.push_back({name, version.first(std::min<std::size_t>(version.numbers().size(), 3))});
    } else if (any_glob_matches({"nvidia-cuda-runtime", "nvidia-cuda-runtime-cu[0-9][0-9]", "cuda-cudart"},
                                name)) {
        // Only a cudart that one release alone has tells more than the minor.
        auto cuda = version.first(2);
        for (const auto& known : known_versions("cuda_cudart")) {
            if (known.version == version && known.releases.size() == 1)
                cuda = Version::parse(known.releases[0]).value();
        }
        clues.packages.push_back({name, cuda});
    }
}

Clues clues_in(const sys::Path& root, const std::vector<sys::Path>& folders) {
    Clues clues;
    for (const auto& folder : folders) {
        const auto file = sys::real_path(folder / "torch" / "version.py");
        if (!sys::status(file).is_file()) continue;
        const auto cuda = read_torch_cuda(sys::read_file(file, 1 << 20), sys::text(file));
        if (cuda) clues.frameworks.push_back({"PyTorch", *cuda});
        clues.has_torch_without_cuda = !cuda;
        break;  // Python imports the first
    }
    for (const auto& folder : folders) {
        for (const auto& entry : entries_of(folder)) {
            if (entry.ends_with(".dist-info")) read_package_name(entry, clues);
        }
    }
    for (const auto& entry : entries_of(root / "conda-meta")) read_package_name(entry, clues);
    return clues;
}

/// The components whose headers the folder has.
std::set<std::string> components_in(const sys::Path& lender) {
    std::set<std::string> components;
    for (const auto& header : entries_of(lender / "include")) {
        const auto rows = known_files(header == "nvtx3" ? "nvtx3/nvToolsExt.h" : header);
        if (rows.size() == 1) components.insert(rows[0].component);
    }
    return components;
}

/// Wheels for CUDA 12 have a folder each, those for 13 share `cu13`, and cuDNN and the like keep their own.
void find_lenders(const sys::Path& root, const std::vector<sys::Path>& folders, Needs& needs) {
    std::vector<sys::Path> lenders;
    const auto major = needs.cuda.number(0);
    for (const auto& folder : folders) {
        for (const auto& name : entries_of(folder / "nvidia")) {
            const auto lender = folder / "nvidia" / sys::native(name);
            const bool is_shared = glob_matches("cu[0-9][0-9]", name);
            if (is_shared ? name == fmt::format("cu{}", major) : major < 13 || components_in(lender).empty())
                lenders.push_back(lender);
        }
    }
    for (const auto& name : entries_of(root / "targets"))
        lenders.push_back(root / "targets" / sys::native(name));
    for (const auto& lender : lenders) {
        if (entries_of(lender / "lib").empty() && entries_of(lender / "include").empty()) continue;
        needs.lenders.push_back(lender);
        needs.lent.merge(components_in(lender));
    }
    // nvcc finds these beside itself, so the toolkit always has its own.
    for (const auto& own : catalog().groups.at("compiler")) needs.lent.erase(own);
}

}  // namespace

Needs needs_of_python(const sys::Path& root, const std::string& shown) {
    const auto folders = package_folders(root);
    auto clues = clues_in(root, folders);
    if (clues.frameworks.empty() && clues.has_torch_without_cuda) {
        throw bad_usage(
            fmt::format("the PyTorch in {} is built without CUDA, for the CPU only or another maker's GPUs",
                        shown),
            "install one of PyTorch's builds for CUDA there");
    }
    const auto& deciding = clues.frameworks.empty() ? clues.packages : clues.frameworks;
    if (deciding.empty()) {
        throw bad_usage(
            fmt::format("{} has no CUDA: no PyTorch, CuPy or JAX for it, and none of its packages", shown),
            "install one there first, or name a version of CUDA instead");
    }
    Needs needs{.who = deciding[0].package + " in " + shown,
                .is_python = true,
                .majors = {deciding[0].cuda.number(0)},
                .cuda = deciding[0].cuda,
                .components = {"cuda_nvcc"}};
    for (const auto& [package, cuda] : deciding) {
        if (cuda.number(0) != needs.majors[0]) {
            throw bad_usage(
                fmt::format("{} has two majors of CUDA at once: {} is for {}, and {} for {}", shown,
                            deciding[0].package, needs.cuda.label(), package, cuda.label()),
                "install both for one major, or name a version of CUDA instead");
        }
        const auto& lists = package == "PyTorch" ? catalog().groups : compatibility().python_packages;
        const auto used = lists.find(package == "PyTorch" ? "torch" : package);
        if (used == lists.end()) continue;
        for (const auto& component : used->second) {
            if (!is_among(component, needs.components)) needs.components.push_back(component);
        }
    }
    for (const auto& clue : clues.packages) {
        if (clue.cuda.starts_with(needs.cuda)) needs.cuda = clue.cuda;
    }
    if (sys::is_present(root / "pyvenv.cfg") || sys::is_present(root / "conda-meta"))
        needs.programs = root / (sys::on_windows ? "Scripts" : "bin");
    if (!sys::on_windows) find_lenders(root, folders, needs);
    return needs;
}

}  // namespace minictk::detect
