#include <algorithm>
#include <array>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "detect/probe.hpp"
#include "model/catalog/compatibility.hpp"

namespace minictk::detect {
namespace {

std::uint64_t number_at(std::string_view text) {
    return parse_number(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

/// Strips the version and the target triple from a compiler's file name: returns "g++" for `g++-13` and for
/// `x86_64-conda-linux-gnu-g++`. Returns an empty string for a cross-compiler.
std::string driver_name(const std::string& file) {
    auto name = file.substr(0, file.find_last_not_of("-.0123456789") + 1);
    const auto dash = name.rfind('-');
    if (dash == std::string::npos) return name;
    static const auto own = sys::host_platform() == "linux-64"        ? "x86_64-"
                            : sys::host_platform() == "linux-ppc64le" ? "powerpc64le-"
                                                                      : "aarch64-";
    const bool is_for_glibc = any_glob_matches({"*-linux-gnu", "*-linux"}, name.substr(0, dash));
    return name.starts_with(own) && is_for_glibc ? name.substr(dash + 1) : "";
}

/// Finds a compiler's kind and major version. This happens before every command, so the compiler is run only
/// if its name has no version.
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
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it cannot start, so its version is unknown
    }
    return compiler;
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> twins{
    {{"gcc", "g++"}, {"cc", "c++"}, {"clang", "clang++"}}};

/// Returns the C++ compilers in a value of CXX or CC, which may also hold a launcher and flags. nvcc
/// links with the compiler that it is given, so a C compiler is replaced by the matching C++ compiler,
/// such as g++ for gcc.
std::vector<std::string> compilers_named(const std::string& value) {
    std::vector<std::string> names;
    for (auto word : split(value, " ")) {
        const auto file = sys::text(sys::native(word).filename());
        for (const auto& [c, cxx] : twins) {
            if (driver_name(file) == c) word.replace(word.rfind(c), c.size(), cxx);
        }
        if (is_among(driver_name(sys::text(sys::native(word).filename())), {"g++", "c++", "clang++"}))
            names.push_back(word);
    }
    return names;
}

/// Finds and identifies a compiler. Returns nothing if there is no such program, or if its path has a
/// character, such as a space or a quote, that cannot be passed to nvcc through the environment.
std::optional<Compiler> usable(const std::string& name, const Variables& environment) {
    const auto path = sys::find_program(name, environment);
    if (!path || !is_plain_text(sys::text(*path)) ||
        sys::text(*path).find_first_of(" '\"$`\\") != std::string::npos)
        return std::nullopt;
    return identify(std::filesystem::absolute(*path), environment);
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

std::optional<Compiler> users_compiler(const Variables& environment) {
    const auto cxx = sys::variable(environment, "CXX");
    const auto names = compilers_named(cxx.empty() ? sys::variable(environment, "CC") : cxx);
    return names.empty() ? std::nullopt : usable(names.front(), environment);
}

std::optional<sys::Path> c_compiler_beside(const sys::Path& cxx) {
    auto name = sys::text(cxx.filename());
    for (const auto& [c_driver, cxx_driver] : twins) {
        if (driver_name(name) == cxx_driver)
            name.replace(name.rfind(cxx_driver), cxx_driver.size(), c_driver);
    }
    return sys::find_program(sys::text(cxx.parent_path() / name), {});
}

bool links_a_program(const Compiler& compiler, const Variables& environment) try {
    const sys::Temporary folder(sys::temporary_folder(environment) / sys::unique_name());
    const auto source = folder.path() / "probe.cpp";
    const auto output = sys::text(folder.path() / "probe");
    sys::make_folders(folder.path());
    sys::write_file(source, "#include <new>\nint main() { delete new int; }\n");
    if (sys::run_captured(compiler.path, {sys::text(source), "-o", output}, environment).exit_code != 0)
        return false;
    // The temporary folder may be mounted `noexec`. Then the program cannot be run, and linking it is enough.
    const auto program = sys::find_program(output, environment);
    return !program || sys::run_captured(*program, {}, environment).exit_code == 0;
} catch (const Error&) {
    return false;
}

bool CompilerBounds::admit(const Compiler& compiler) const {
    const auto oldest = compiler.is_clang ? compatibility().oldest_clang : compatibility().oldest_gcc;
    return compiler.major == 0 ||
           (compiler.major >= oldest && compiler.major <= (compiler.is_clang ? clang : gcc));
}

std::vector<Compiler> installed_compilers(const Variables& environment) {
    auto names = compilers_named(sys::variable(environment, "CXX") + ' ' + sys::variable(environment, "CC"));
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
        if (const auto compiler = usable(name, environment)) compilers.push_back(*compiler);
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

std::string distribution() {
    const auto path = sys::real_path("/etc/os-release");
    std::map<std::string, std::string> values;
    for (const auto& line : split(sys::status(path).is_file() ? sys::read_file(path, 1 << 20) : "", "\n")) {
        if (const auto sides = split(line, "=\"'"); sides.size() == 2) values[sides[0]] = sides[1];
    }
    return values["ID"] + ' ' + values[values.contains("VERSION_ID") ? "VERSION_ID" : "VERSION_CODENAME"];
}

}  // namespace minictk::detect
