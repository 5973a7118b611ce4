#include "detect/needs.hpp"

#include <algorithm>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "detect/programs.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {
namespace {

/// NVIDIA's libraries that the file needs, itself or through those on its own search path or LD_LIBRARY_PATH.
std::vector<spec::Name> libraries_needed(const sys::Path& file, const Variables& environment) {
    std::vector<spec::Name> libraries;
    std::set<std::string> seen;
    auto folders = split(sys::variable(environment, "LD_LIBRARY_PATH"), ":");
    for (std::vector left{file}; !left.empty();) {
        const auto origin = sys::text(left.back().parent_path());
        const auto elf = elf_at(left.back()).value_or(Elf());
        left.pop_back();
        for (const auto& folder : elf.search_path)
            folders.push_back(replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin));
        for (const auto& needed : elf.needed) {
            if (!seen.insert(needed).second || spec::is_drivers(needed)) continue;
            // The system has an OpenCL loader of its own, which says nothing about CUDA.
            const auto name = needed.starts_with("libOpenCL") ? std::nullopt : spec::read_file_name(needed);
            if (name) libraries.push_back(*name);
            const auto holder = std::ranges::find_if(folders, [&](const std::string& folder) {
                return !name && sys::is_present(sys::native(folder) / sys::native(needed));
            });
            if (holder != folders.end())
                left.push_back(sys::real_path(sys::native(*holder) / sys::native(needed)));
        }
    }
    return libraries;
}

Needs needs_of_program(const sys::Path& file, const std::string& shown, const Variables& environment) {
    const auto elf = elf_at(file);
    if (!elf) {
        throw bad_usage(
            shown + " is neither a Python environment nor an ELF program or library",
            "name a venv, a conda environment, its python, or a Linux binary; for a script, what it starts");
    }
    Needs needs{.who = shown, .processor = elf->processor};
    const auto libraries = libraries_needed(file, environment);
    if (libraries.empty()) {
        throw bad_usage(
            shown + " links no library of CUDA's",
            "with nvcc's default, the static cudart, it needs only the driver; for libraries that it "
            "opens as it runs, name a version and components");
    }
    for (const auto& name : libraries) {
        needs.components.push_back(name.file);
        if (!name.product.empty()) needs.with[name.product] = spec::product_version_for(name);
    }
    const auto series = spec::series_with(libraries);
    if (series.empty()) {
        throw bad_usage(fmt::format("{} needs {}, and no one release of CUDA is known to have {}", shown,
                                    join(needs.components, ", "), libraries.size() > 1 ? "them all" : "it"),
                        "build all of it with one major version of CUDA, from 11 on");
    }
    for (const auto& one : series) {
        if (needs.majors.empty() || needs.majors.back() != one.number(0))
            needs.majors.push_back(one.number(0));
    }
    const auto all = spec::series_with({});
    const auto next = all.upper_bound(*series.rbegin());
    needs.cuda = series.rbegin()->first(next != all.end() && next->number(0) == needs.majors.back() ? 2 : 1);
    return needs;
}

}  // namespace

std::optional<Elf> elf_at(const sys::Path& path) {
    if (!sys::status(path).is_file()) return std::nullopt;
    const sys::File file(path, sys::File::Access::read);
    const auto read = [&, end = file.size()](std::uint64_t offset, std::size_t size) {
        std::string bytes;
        if (offset < end)
            file.read_range(offset, offset + size, [&](std::string_view piece) { bytes += piece; });
        return bytes;
    };
    return read_elf(read, sys::text(path));
}

std::string Needs::misfit(const Version& release) const {
    if (std::ranges::count(majors, release.number(0)) > 0) return {};
    std::vector<std::string> labels;
    labels.reserve(majors.size());
    for (const auto major : majors) labels.push_back(std::to_string(major));
    return fmt::format("{} is built for CUDA {}, and this is {}", who, join(labels, " or "), release.label());
}

std::string Needs::other_minor(const Version& release) const {
    if (!is_python || cuda.numbers().size() < 2 || cuda.first(2) == release.first(2)) return {};
    return fmt::format("{} is built for CUDA {}, another minor version than {}", who, cuda.label(),
                       release.label());
}

Needs needs_of(const sys::Path& path, const Variables& environment) {
    const auto shown = sys::text(path);
    auto found = std::filesystem::absolute(path);
    if (!sys::is_present(found)) found = sys::find_program(shown, environment).value_or(found);
    const auto real = sys::real_path(found);
    if (!sys::is_present(real))
        throw bad_usage(shown + " does not exist", "name a Python environment, or a program or library");
    if (sys::status(real).is_folder()) return needs_of_python(real, shown);
    if (!any_glob_matches({"python", "python[0-9.]*"}, lowercase(sys::text(found.filename()))))
        return needs_of_program(real, shown, environment);
    // A venv's python is a link to the system's, so the environment is where the link lies.
    const auto folder = sys::real_path(found.parent_path());
    return needs_of_python(
        is_among(sys::text(folder.filename()), {"bin", "Scripts"}) ? folder.parent_path() : folder, shown);
}

}  // namespace minictk::detect
