#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/event.hpp"
#include "minictk/options.hpp"
#include "minictk/project.hpp"

// The one set of rules for what flags, a project and a lock file mean together. docs/reference/rules.md has
// the table.
namespace minictk {

/// What a command, a workflow or a program said. Whatever is empty was not said.
struct Given {
    /// Later releases may add purposes.
    enum class Purpose {
        install,  ///< it needs to know what, where, and from where
        select,   ///< what and from where, as for a lock file or a mirror
        run,      ///< a toolkit: the cache's of a version, the named one as it is, or else the project's
        mend,     ///< where and from where, as for a repair
        inspect,  ///< only where
        look_up,  ///< only from where
    };

    Purpose purpose = Purpose::install;
    Request request = {};
    Target target = {.prefix = {}};
    Settings settings = {};
    std::filesystem::path folder = {};  ///< where to look for a project and a lone `minictk.lock`
    std::filesystem::path active = {};  ///< a toolkit to use in place of a missing ./cuda_toolkit
};

/// Where a value comes from.
enum class Origin { given, project, lone_lock_file, cache, active, by_default };

struct Intent {
    Request request;
    Target target;
    Settings settings;
    Origin what = Origin::by_default;     ///< of `request`
    Origin where = Origin::by_default;    ///< of `target.prefix`
    std::optional<Project> project = {};  ///< if anything had to be looked up in one
};

/// Adds the project, a lone lock file and the defaults to what was given. It changes nothing and asks no
/// source.
Intent intent_of(const Given& given, const Observer& observer = {});

/// Sources as a variable lists them: separated by commas or line ends or, if they are URLs, by spaces.
std::vector<std::string> split_sources(std::string_view text);

}  // namespace minictk
