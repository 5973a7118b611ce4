#include "cli/output/github.hpp"

#include <algorithm>

#include "base/sys/file.hpp"
#include "base/text/text.hpp"
#include "cli/output/console.hpp"

namespace minictk::cli::github {

std::string lines(const Values& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        if (value.find_first_of("\r\n") != std::string::npos) {
            throw failed(fmt::format("cannot pass {} on to GitHub: its value has a line end", name));
        }
        text += fmt::format("{}={}\n", name, value);
    }
    return text;
}

void append(const Variables& environment, std::string_view file_variable, std::string_view text) {
    const auto path = variable(environment, file_variable);
    if (path.empty())
        throw bad_usage(fmt::format("{} is not set", file_variable),
                        "this runs in a step of a GitHub workflow");
    sys::File file(sys::native(path), sys::File::Access::append);
    file.write(text);
    file.close();
}

Values variables(const Environment& toolkit, const Variables& environment, bool with_path) {
    auto values = toolkit.set;
    auto applied = toolkit.applied_to(environment);
    for (const std::string name : Environment::search_paths) {
        const bool is_extended =
            std::ranges::any_of(toolkit.prepend, [&](const auto& path) { return path.first == name; });
        const auto value = sys::variable(applied, name);
        if ((with_path || name != "PATH") && (is_extended || value != sys::variable(environment, name)))
            values.emplace_back(name, value);
    }
    // A later step's variable can be changed but not unset, and nvcc fails if NVCC_CCBIN is empty.
    if (!applied.contains("NVCC_CCBIN") && !variable(environment, "NVCC_CCBIN").empty()) {
        applied["NVCC_CCBIN"] = toolkit.host_compiler.empty()
                                    ? "gcc"
                                    : toolkit.host_compiler.substr(toolkit.host_compiler.find('=') + 1);
        if (toolkit.host_compiler.empty()) applied[Environment::compiler_record] = "NVCC_CCBIN=gcc";
    }
    for (const std::string name : {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", Environment::compiler_record}) {
        const auto value = sys::variable(applied, name);
        if (value != sys::variable(environment, name) || (!value.empty() && !toolkit.host_compiler.empty()))
            values.emplace_back(name, value);
    }
    values.emplace_back(Environment::record, applied.at(Environment::record));
    return values;
}

void export_toolkit(const Environment& toolkit, const Variables& environment) {
    append(environment, "GITHUB_ENV", lines(variables(toolkit, environment, false)));
    // The runner puts each line in front of those before it.
    std::string folders;
    for (const auto& folder : toolkit.prepend.front().second) folders.insert(0, folder + '\n');
    append(environment, "GITHUB_PATH", folders);
}

}  // namespace minictk::cli::github
