#include "detect/needs.hpp"

#include <algorithm>

#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"
#include "detect/sources/sources.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {
namespace {

std::set<Version> series_having(const std::vector<std::string>& libraries) {
    std::vector<spec::Name> names;
    for (const auto& library : libraries) {
        if (const auto name = spec::read_file_name(library)) names.push_back(*name);
    }
    return spec::series_with(names);
}

/// Returns the files in a folder whose names match `pattern`, except NVIDIA's own libraries.
std::vector<sys::Path> binaries_in(const sys::Path& folder, std::string_view pattern) {
    std::vector<sys::Path> files;
    for (const auto& name : entries_of(folder)) {
        if (glob_matches(pattern, name) && !is_nvidias(name)) files.push_back(folder / sys::native(name));
    }
    return files;
}

std::vector<sys::Path> programs_in(const sys::Path& folder) {
    std::vector<sys::Path> files;
    for (const auto& place : {folder, folder / "bin", folder / "lib"})
        std::ranges::copy(binaries_in(place, "*"), std::back_inserter(files));
    return files;
}

/// Returns the needs of a program, a library, or a folder of programs and libraries.
Needs needs_of_program(const sys::Path& path, const std::string& shown, const Variables& environment) {
    Needs needs{.who = shown};
    Loader loader(environment);
    std::vector<std::string> libraries;
    const auto read = [&](const std::vector<sys::Path>& files) {
        for (const auto& file : files) {
            for (const auto& [library, found] :
                 loader.nvidia_libraries(file, [](const auto&) { return true; })) {
                if (is_among(library, libraries)) continue;
                libraries.push_back(library);
                // An existing copy is ignored if minictk can install the library, since the copy may be from
                // another release.
                needs.wants.push_back(
                    {shown, library, 0, catalog().find_elsewhere(library) != nullptr ? found : sys::Path()});
                if (needs.processor.empty()) needs.processor = elf_at(sys::real_path(file)).value().processor;
            }
        }
    };
    if (sys::status(path).is_folder()) {
        read(programs_in(path));
    } else if (elf_at(path)) {
        read({path});
        // A program that links no CUDA may open a plug-in that does.
        if (libraries.empty()) read(binaries_in(path.parent_path(), "*.so*"));
    } else {
        throw bad_usage(shown + " is neither a Python environment nor an ELF program or library",
                        "name a venv, a conda environment, its python, one of its scripts or its lock file, "
                        "or a Linux binary; for any other script, name the program that it starts");
    }
    if (libraries.empty() && is_source_tree(path, environment)) {
        throw bad_usage(
            shown + " is a source tree, and only `init` and `add` read sources",
            "write what it needs into minictk.toml with `minictk init VERSION --for PATH`, or in a "
            "project with `minictk add --for PATH`; then leave out --for");
    }
    if (libraries.empty() && sys::status(path).is_folder() && programs_in(path).empty())
        throw bad_usage(shown + " is a build folder, or has no program, library or source that minictk reads",
                        "name a program, a folder of programs or, for `init`, the top of a source tree");
    if (libraries.empty()) {
        throw bad_usage(
            shown + " links no CUDA library",
            "a program with the static cudart, which is nvcc's default, needs only the driver; if it loads a "
            "library at run time, name that library instead, or name a version and components");
    }
    const auto series = series_having(libraries);
    if (series.empty()) {
        throw bad_usage(fmt::format("{} needs {}, but no single release of CUDA is known to have {}", shown,
                                    join(libraries, ", "), libraries.size() > 1 ? "them all" : "it"),
                        "build all of it with one major version of CUDA, 11 or later");
    }
    needs.majors = majors_with(libraries);
    const auto all = spec::series_with({});
    const auto next = all.upper_bound(*series.rbegin());
    needs.cuda = series.rbegin()->first(next != all.end() && next->number(0) == needs.majors.back() ? 2 : 1);
    for (auto& want : needs.wants) {
        if (catalog().find_elsewhere(want.library) == nullptr) want.major = needs.majors.back();
    }
    return needs;
}

Needs needs_of_path(const sys::Path& path, std::uint64_t major, const Variables& environment,
                    const Memory& memory) {
    const auto shown = sys::text(path);
    auto found = std::filesystem::absolute(path);
    if (!sys::is_present(found)) found = sys::find_program(shown, environment).value_or(found);
    const auto real = sys::real_path(found);
    if (!sys::is_present(real))
        throw bad_usage(
            shown + " does not exist",
            "name a Python environment or its lock file, a program or library, or for `init` a source tree");
    if (is_python_lock_file(found)) return needs_of_python({.packages = locked_packages(real)}, shown, major);
    if (const auto python = find_python(found, environment))
        return needs_of_python(read_environment(*python, environment, memory), shown, major);
    return needs_of_program(real, shown, environment);
}

/// Adds the needs of another path to `needs`. Its libraries are assigned to the toolkit's major version of
/// CUDA where possible.
void merge(Needs other, Needs& needs) {
    std::vector<std::uint64_t> both;
    std::ranges::set_intersection(needs.majors, other.majors, std::back_inserter(both));
    if (needs.majors.empty()) both = other.majors;
    if (!both.empty() && needs.cuda.number(0) != both.back())
        needs.cuda = other.cuda.number(0) == both.back()
                         ? other.cuda
                         : Version::parse(std::to_string(both.back())).value();
    if (!both.empty()) needs.majors = both;
    for (auto& want : other.wants) {
        if (!other.python && !both.empty() && want.major != 0) want.major = both.back();
        needs.wants.push_back(std::move(want));
    }
}

/// Works out which toolkit supplies each missing library.
void plan_supplies(Needs& needs) {
    const auto is_for_toolkit = [&](const Want& want) {
        return std::ranges::count(needs.majors, want.major) > 0;
    };
    // A process loads only one library of each name. An existing copy wins, and then the library for the
    // toolkit's major version.
    auto ranked = needs.wants;
    std::ranges::stable_sort(ranked, std::greater(), [&](const Want& want) {
        return std::pair(!want.found.empty(), is_for_toolkit(want));
    });
    for (auto& want : needs.wants) {
        const auto& winner = *std::ranges::find(ranked, want.library, &Want::library);
        if (want.major == 0) continue;
        if (winner.major != want.major && needs.python) {
            want.clash = fmt::format(
                "{} cannot get its own {}, for CUDA {}, since {} needs the same file name for CUDA {}",
                want.package, want.library, want.major, winner.package, winner.major);
            want.found = winner.found;
        }
        if (!want.found.empty() || !want.clash.empty() || want.is_optional) continue;
        auto& supplies = is_for_toolkit(want) ? needs.toolkit : needs.other_majors[want.major];
        const auto name = spec::read_file_name(want.library).value();
        // A program's library is requested by file name, since it may need an exact release. A Python
        // environment's libraries are requested by component, so that one library that the release lacks does
        // not block all the others.
        const auto& item = needs.python ? name.meanings.front() : want.library;
        if (!is_among(item, supplies.components)) supplies.components.push_back(item);
        if (needs.python && is_for_toolkit(want)) needs.python->components.erase(item);
        if (!name.product.empty()) supplies.with[name.product] = spec::product_version_for(name);
    }
}

}  // namespace

bool has_cuda_programs(const sys::Path& folder, const Variables& environment) {
    Loader loader(environment);
    return std::ranges::any_of(programs_in(folder), [&](const sys::Path& file) {
        return !loader.nvidia_libraries(file, [](const auto&) { return true; }).empty();
    });
}

std::vector<std::uint64_t> majors_with(const std::vector<std::string>& libraries) {
    std::set<std::uint64_t> majors;
    for (const auto& series : series_having(libraries)) majors.insert(series.number(0));
    return {majors.begin(), majors.end()};
}

std::string Needs::misfit(const Version& release) const {
    if (majors.empty() || std::ranges::count(majors, release.number(0)) > 0) return {};
    std::vector<std::string> labels;
    labels.reserve(majors.size());
    for (const auto major : majors) labels.push_back(std::to_string(major));
    return fmt::format("{} is built for CUDA {}, and this is {}", who, join(labels, " or "), release.label());
}

std::string Needs::other_minor(const Version& release) const {
    if (!python || cuda.numbers().size() < 2 || cuda.first(2) == release.first(2)) return {};
    return fmt::format("{} is built for CUDA {}, a different minor version from {}", who, cuda.label(),
                       release.label());
}

std::string Needs::pattern() const {
    return cuda.numbers().size() > 1 ? cuda.first(2).label() : cuda.label() + ".x";
}

Needs needs_of(const std::vector<sys::Path>& paths, const Named& named, const Variables& environment,
               const Memory& memory) {
    std::vector<Needs> all;
    for (const auto& path : paths) all.push_back(needs_of_path(path, named.major, environment, memory));
    std::stable_partition(all.begin(), all.end(), [](const Needs& one) { return one.python.has_value(); });
    if (all.size() > 1 && all[1].python)
        throw bad_usage("two Python environments are named, but a command can run in only one",
                        "leave one of them out");
    auto needs = std::move(all.front());
    for (auto other = all.begin() + 1; other != all.end(); ++other) merge(std::move(*other), needs);
    for (const auto& library : named.libraries) {
        const auto majors =
            needs.python && is_nvidias(library) ? majors_with({library}) : std::vector<std::uint64_t>();
        if (!majors.empty() && !needs.majors.empty() && std::ranges::count(majors, needs.cuda.number(0)) == 0)
            needs.wants.push_back({std::string(named_package), library, majors.back()});
    }
    plan_supplies(needs);
    return needs;
}

}  // namespace minictk::detect
