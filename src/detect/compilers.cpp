#include <algorithm>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "detect/probe.hpp"

namespace minictk::detect {
namespace {

std::uint64_t number_at(std::string_view text) {
    return parse_number(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

/// "g++" for `g++-13` and `x86_64-conda-linux-gnu-g++`; empty for a compiler that builds for another system.
std::string driver_name(const std::string& file) {
    auto name = file.substr(0, file.find_last_not_of("-.0123456789") + 1);
    const auto dash = name.rfind('-');
    if (dash == std::string::npos) return name;
    static const auto own = sys::host_platform() == "linux-64"        ? "x86_64-"
                            : sys::host_platform() == "linux-ppc64le" ? "powerpc64le-"
                                                                      : "aarch64-";
    return name.starts_with(own) && name.find("-linux") != std::string::npos ? name.substr(dash + 1) : "";
}

/// The compiler is asked only if its name has no version, since this is done before every command.
Compiler identify(const sys::Path& path, const Variables& environment) {
    const auto real_name = sys::text(sys::real_path(path).filename());
    const auto name = sys::text(path.filename());
    Compiler compiler{.path = path, .is_clang = (real_name + name).find("clang") != std::string::npos};
    for (const auto& named : {name, real_name}) {
        if (compiler.major == 0) compiler.major = number_at(named.substr(named.rfind('-') + 1));
    }
    try {
        if (compiler.major == 0)
            compiler.major = number_at(sys::run_captured(path, {"-dumpversion"}, environment).output);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): one that cannot start has no version
    }
    return compiler;
}

/// The number after the last `comparison` in a header, or 0.
std::uint64_t bound_after(const std::string& header, std::string_view comparison) {
    const auto at = header.rfind(comparison);
    return at == std::string::npos ? 0 : number_at(trim(header.substr(at + comparison.size(), 8)));
}

}  // namespace

std::optional<Compiler> default_compiler(const Variables& environment) {
    const auto gcc = sys::find_program("gcc", environment);
    return gcc ? std::optional(identify(*gcc, environment)) : std::nullopt;
}

std::vector<Compiler> installed_compilers(const Variables& environment) {
    std::vector<std::string> names;
    // CXX and CC may hold a launcher and flags too. nvcc links with the driver that it is given, so a C
    // compiler is replaced by its C++ twin.
    for (auto word : split(sys::variable(environment, "CXX") + ' ' + sys::variable(environment, "CC"), " ")) {
        const auto file = sys::text(sys::native(word).filename());
        for (const auto& [c, cxx] :
             {std::pair("gcc", "g++"), std::pair("cc", "c++"), std::pair("clang", "clang++")}) {
            if (driver_name(file) == c) word.replace(word.rfind(c), std::string_view(c).size(), cxx);
        }
        if (is_among(driver_name(sys::text(sys::native(word).filename())), {"g++", "c++", "clang++"}))
            names.push_back(word);
    }
    auto folders = split(sys::variable(environment, "PATH"), sys::path_separator);
    std::error_code unreadable;
    for (std::filesystem::directory_iterator toolset("/opt/rh", unreadable), end;
         !unreadable && toolset != end; toolset.increment(unreadable))
        folders.push_back(sys::text(toolset->path() / "root/usr/bin"));
    for (const auto& folder : folders) {
        std::vector<std::string> found;
        for (std::filesystem::directory_iterator at(sys::native(folder), unreadable), end;
             !unreadable && at != end; at.increment(unreadable)) {
            if (is_among(driver_name(sys::text(at->path().filename())), {"g++", "clang++"}))
                found.push_back(sys::text(at->path()));
        }
        std::ranges::sort(found);
        names.insert(names.end(), found.begin(), found.end());
    }

    std::vector<Compiler> compilers;
    for (const auto& name : names) {
        // nvcc cannot be given a path with a space in it through the environment.
        const auto path = sys::find_program(name, environment);
        if (path && is_plain_text(sys::text(*path)) &&
            sys::text(*path).find_first_of(" '\"$`\\") == std::string::npos)
            compilers.push_back(identify(std::filesystem::absolute(*path), environment));
    }
    std::ranges::stable_sort(compilers, std::greater(),
                             [](const Compiler& one) { return std::pair(!one.is_clang, one.major); });
    return compilers;
}

CompilerBounds compiler_bounds(const sys::Path& toolkit) {
    const auto path = toolkit / "include" / "crt" / "host_config.h";
    if (!sys::status(path).is_file()) return {};
    const auto header = sys::read_file(path, 1 << 20);
    const auto first_refused_clang = bound_after(header, "#if (__clang_major__ >=");
    return {.gcc = bound_after(header, "#if __GNUC__ > "),
            .clang = first_refused_clang > 0 ? first_refused_clang - 1 : 0};
}

std::vector<std::string> distribution_ids() {
    const auto path = sys::real_path("/etc/os-release");
    const auto lines = split(sys::status(path).is_file() ? sys::read_file(path, 1 << 20) : "", "\n");
    std::string ids;
    for (const std::string key : {"ID=", "ID_LIKE="}) {
        for (const auto& line : lines) ids += line.starts_with(key) ? line.substr(key.size()) + ' ' : "";
    }
    return split(ids, " \"'");
}

}  // namespace minictk::detect
