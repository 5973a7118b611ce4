#pragma once

#include "detect/sources/sources.hpp"
#include "toolkit/job.hpp"

// Turns what a source tree uses, or what a build log reports as missing, into an edit of the project.
namespace minictk::toolkit {

/// A component or another product that a source tree or a build log needs.
struct Wanted {
    enum class Status {
        added,
        present,     ///< the project already has it
        extra,       ///< only samples, tests or benchmarks use it
        unavailable  ///< a product that has no release for this CUDA
    };

    std::string name;
    std::string with;  ///< for a product: the item for `--with`
    detect::Use use;
    Status status = Status::added;
    std::optional<std::uint64_t> size = {};  ///< the download's size; 0 if the release lacks it
};

/// Removes the source trees from the `--for` paths, and returns what they use. With `keeps_rest`, a tree
/// stays among the paths if it also holds a Python environment, or programs from which a missing CUDA version
/// can be determined.
std::vector<detect::Use> take_source_trees(Inputs& inputs, bool keeps_rest);

/// Returns each component and product that the uses need, without duplicates. `spec` is the project's spec,
/// `versions` are the CUDA versions that it lists, and `named` are its components. The sizes come from the
/// job's sources; if the sources do not answer, there is only a note.
std::vector<Wanted> wanted_for(const std::vector<detect::Use>& uses, Job& job, const spec::Spec& spec,
                               const std::vector<std::string>& versions,
                               const std::vector<std::string>& named, const Reporter& reporter);

/// Returns the edit that adds the items of `wanted` that have this status.
project::Edit edit_for(const std::vector<Wanted>& wanted, Wanted::Status status = Wanted::Status::added);

}  // namespace minictk::toolkit
