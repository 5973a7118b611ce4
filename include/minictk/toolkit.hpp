#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "minictk/component.hpp"
#include "minictk/event.hpp"
#include "minictk/hint.hpp"
#include "minictk/options.hpp"

namespace minictk {

/// The changes to the environment that make programs find a toolkit.
struct Environment {
    /// The variable that lists the folders which the last toolkit put on `search_paths`.
    static constexpr const char* record = "MINICTK_PATHS";
    static constexpr std::array search_paths{"PATH",  "LD_LIBRARY_PATH",   "LIBRARY_PATH", "PKG_CONFIG_PATH",
                                             "CPATH", "CMAKE_LIBRARY_PATH"};

    std::vector<std::pair<std::string, std::string>> set;
    /// Search paths, each with the folders to put in front. `PATH` comes first.
    std::vector<std::pair<std::string, std::vector<std::string>>> prepend;

    /// The variable that holds the last toolkit's `host_compiler`.
    static constexpr const char* compiler_record = "MINICTK_HOST_COMPILER";
    /// Empty if nvcc is to use its own default. Else "NVCC_CCBIN=PATH" or, for an nvcc that does not read
    /// that, the flag "-ccbin=PATH" to put in front of NVCC_PREPEND_FLAGS. The user's own flag wins over
    /// either.
    std::string host_compiler = {};
    /// The cache's links to what is borrowed from a Python environment are not pruned while this lives.
    std::shared_ptr<void> use = {};

    /// First takes the folders that `record` lists, which are the previous toolkit's, off the search paths,
    /// and its host compiler away. No search path gets an empty element, which would mean the working folder.
    [[nodiscard]] Variables applied_to(Variables variables) const;
};

struct EnvironmentOptions {
    bool stubs = false;
    bool library_path = true;  ///< false leaves LD_LIBRARY_PATH alone
    /// As in `Request`. The toolkit must be of its major, and borrows from a Python environment by way of the
    /// cache.
    std::filesystem::path for_path = {};
    /// To set as well, such as a project's. A host compiler that is named here counts as the user's.
    Variables variables = {};
};

struct Ownership {
    std::string path;                 ///< as the receipt spells it
    std::vector<std::string> owners;  ///< each component that brings this content, or "minictk"
};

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

    std::string check;  ///< project, files, components, libraries, compile, cross, for, driver, gpu, cudnn or
                        ///< run; later releases may add checks
    State state = State::ok;
    std::string text;
    std::string hint;
    Hint remedies = {};  ///< `hint` as data
};

/// An installed toolkit. Each call looks at the prefix afresh, and throws if that has no receipt.
class Toolkit {
public:
    /// Of the target, only `prefix`, `force` and `home` count.
    explicit Toolkit(Target target = {}, Settings settings = {}, Observer observer = {});

    /// Absolute, with links resolved.
    [[nodiscard]] const std::filesystem::path& prefix() const { return target_.prefix; }
    [[nodiscard]] Listing list() const;
    /// `file` is a path from the working folder or from the prefix.
    [[nodiscard]] Ownership owner(const std::filesystem::path& file) const;
    /// With `stubs`, programs that need the driver link and start without one, and a real driver is hidden.
    /// If the default compiler in `Settings::variables` is too new for the toolkit, another is chosen.
    [[nodiscard]] Environment environment(bool stubs = false) const;
    [[nodiscard]] Environment environment(const EnvironmentOptions& options) const;
    /// CycloneDX JSON.
    [[nodiscard]] std::string sbom() const;
    /// Runs nvcc, and nvidia-smi if there is one, in `variables` with the toolkit's changes. `for_path` is as
    /// in `Request`.
    [[nodiscard]] std::vector<Finding> diagnose(const Variables& variables,
                                                const std::filesystem::path& for_path = {}) const;

    /// Hashes every file.
    [[nodiscard]] Verification verify() const;
    /// As `verify`, and then mends what it found, by the receipt's paths and hashes.
    Verification repair();
    /// Returns the names under which the components were installed.
    std::vector<std::string> remove(const std::vector<std::string>& components);

private:
    Target target_;
    Settings settings_;
    Observer observer_;
};

}  // namespace minictk
