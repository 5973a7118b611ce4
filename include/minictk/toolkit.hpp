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
        bool is_missing = false;  ///< or else changed
        bool is_foreign = false;  ///< someone else's file, which a repair does not overwrite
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

/// An installed toolkit. Each call looks at the prefix afresh, and throws if that has no receipt.
class Toolkit {
public:
    /// Of the target, only `prefix` counts.
    explicit Toolkit(Target target = {}, Settings settings = {}, Observer observer = {});

    /// Returns `variables` as `minictk run` would change them for this toolkit. `for_path` is as in
    /// `Request`.
    [[nodiscard]] Variables environment(const Variables& variables,
                                        const std::filesystem::path& for_path = {}) const;
    /// Runs nvcc, and nvidia-smi if there is one, in `variables` with the toolkit's changes.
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
