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
                        "run this command in a step of a GitHub workflow");
    sys::File file(sys::native(path), sys::File::Access::append);
    file.write(text);
    file.close();
}

Values variables(const environment::Activation& activation, const Variables& current, bool with_path) {
    // A step can empty a variable for later steps but cannot unset it, and nvcc fails if NVCC_CCBIN is empty.
    // So it is set to nvcc's default instead.
    auto complete = activation;
    if (!activation.applied_to(current).contains("NVCC_CCBIN") && !variable(current, "NVCC_CCBIN").empty())
        complete["NVCC_CCBIN"].value = "gcc";
    auto applied = complete.applied_to(current);
    for (const auto& [name, value] : current) applied.try_emplace(name);
    Values values;
    for (const auto& [name, value] : applied) {
        const auto edit = std::ranges::find_if(complete.edits, [&key = name](const auto& one) {
            return one.name == key || (sys::on_windows && uppercase(one.name) == key);
        });
        const bool is_edited = edit != complete.edits.end();
        if ((with_path || name != "PATH") && (is_edited || value != variable(current, name)))
            values.emplace_back(is_edited ? edit->name : name, value);
    }
    return values;
}

void export_toolkit(const environment::Activation& activation, const Variables& current) {
    append(current, "GITHUB_ENV", lines(variables(activation, current, false)));
    // The runner prepends each line to PATH, so the folders are written in reverse order.
    std::string folders;
    for (const auto& folder : activation.edits.front().front) folders.insert(0, folder + '\n');
    append(current, "GITHUB_PATH", folders);
}

}  // namespace minictk::cli::github
