#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "minictk/event.hpp"
#include "minictk/hint.hpp"
#include "minictk/options.hpp"

namespace minictk {

struct Verification {
    struct Problem {
        std::string path;
        bool is_missing = false;  ///< false if the file exists but has changed
        bool is_foreign = false;  ///< minictk did not install the file, so a repair does not overwrite it
    };

    std::uint64_t checked = 0;
    std::vector<Problem> problems;
    std::vector<std::string> fetched;  ///< the components that a repair needed
};

struct Finding {
    enum class State { ok, skipped, problem, warning };

    std::string check;  ///< project, files, components, libraries, compile, cross, other-cuda, build, for,
                        ///< driver, gpu, cudnn or run; later releases may add checks
    State state = State::ok;
    std::string text;
    Hint remedies = {};
};

/// An installed toolkit. Each call reads the prefix again, and throws if the prefix has no receipt.
class Toolkit {
public:
    /// Only `target.prefix` is used; the other members of `target` are ignored.
    explicit Toolkit(Target target = {}, Settings settings = {}, Observer observer = {});

    /// Returns `variables` as `minictk run` would change them for this toolkit. `for_path` is as in
    /// `Request`.
    [[nodiscard]] Variables environment(const Variables& variables,
                                        const std::filesystem::path& for_path = {}) const;
    /// Checks the toolkit, as `minictk doctor` does. It runs nvcc, and nvidia-smi if that is installed, in
    /// the environment that `environment` returns for `variables`.
    [[nodiscard]] std::vector<Finding> diagnose(const Variables& variables,
                                                const std::filesystem::path& for_path = {}) const;
    /// Hashes every file.
    [[nodiscard]] Verification verify() const;

private:
    Target target_;
    Settings settings_;
    Observer observer_;
};

}  // namespace minictk
