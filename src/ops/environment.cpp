#include <algorithm>

#include "ops/api.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk {

Environment Toolkit::environment() const {
    const auto& root = prefix();
    const auto receipt = ops::peek_receipt(root, Reporter(observer_));
    const auto home = sys::text(root);
    if (!is_plain_text(home) || home.find(sys::path_separator) != std::string::npos) {
        throw Error(ErrorKind::failure,
                    fmt::format("{} cannot go on PATH: it has a '{}' or a control character", home,
                                sys::path_separator),
                    "move the toolkit to another folder");
    }
    Environment result{.set = {{"CUDA_PATH", home}, {"CUDA_HOME", home}, {"CUDAToolkit_ROOT", home}},
                       .prepend = {{"PATH", {sys::text(root / "bin")}}}};
    if (!receipt.platform.is_windows()) {
        // Never the stubs, which would hide the real driver.
        result.prepend.push_back({"LD_LIBRARY_PATH", {sys::text(root / "lib64")}});
        return result;
    }
    result.set.emplace_back(fmt::format("CUDA_PATH_V{}_{}", receipt.cuda.number(0), receipt.cuda.number(1)),
                            home);
    const auto libraries = root / "bin" / (receipt.platform.name == "win-arm64" ? "arm64" : "x64");
    if (sys::status(libraries).is_folder()) result.prepend[0].second.push_back(sys::text(libraries));
    return result;
}

Variables Environment::applied_to(Variables variables) const {
    for (const auto& [name, value] : set) {
        if (sys::on_windows)
            std::erase_if(variables, [key = lowercase(name)](const auto& other) {
                return lowercase(other.first) == key;
            });
        variables[name] = value;
    }
    for (auto [name, folders] : prepend) {
        const auto ours = static_cast<std::ptrdiff_t>(folders.size());
        for (auto& folder : split(variables[name], sys::path_separator)) {
            if (std::count(folders.begin(), folders.begin() + ours, folder) == 0)
                folders.push_back(std::move(folder));
        }
        variables[name] = join(folders, sys::path_separator);
    }
    return variables;
}

}  // namespace minictk
